"""`confirm` on throwing-dealloc findings: it makes a passing program terminate, and takes no other ending for that."""
import json

from confirming import INCLUDES, LEVELS, ConfirmTest

VENDOR = """
extern "C" {
int vendor_release(int handle);
int vendor_close(int handle);
long vendor_flush(int handle);
void *vendor_unmap(int handle);
bool vendor_detach(int handle);
void vendor_drain(int handle, int *status);
}
struct Error { long status; };
"""

RELEASES = """
#include <errno.h>
#include <unistd.h>
#include "vendor.h"

#define CHECK(call) do { int status_ = (call); if (status_ != 0) throw Error{status_}; } while (0)

static void check(int status)
{
    if (status != 0)
        throw Error{status};
}

[[noreturn]] static void fail(long status)
{
    throw Error{status};
}

struct Direct {
    ~Direct()
    {
        if (vendor_release(1) != 0)
            throw Error{1};
    }
};
struct Macro {
    ~Macro()
    {
        CHECK(vendor_release(2));
    }
};
struct Helper {
    ~Helper()
    {
        check(vendor_release(3));
    }
};
struct Negative {
    ~Negative()
    {
        long written = vendor_flush(4);
        if (written < 0)
            fail(written);
    }
};
struct OneStatus {
    ~OneStatus()
    {
        if (vendor_close(5) == 42)
            throw Error{42};
    }
};
struct Null {
    ~Null()
    {
        if (!vendor_unmap(6))
            throw Error{6};
    }
};
struct Bool {
    ~Bool()
    {
        if (!vendor_detach(7))
            throw Error{7};
    }
};
struct OutParameter {
    ~OutParameter()
    {
        int status = 0;
        vendor_drain(8, &status);
        if (status != 0)
            throw Error{status};
    }
};
struct Errno {
    int file = dup(2);
    ~Errno()
    {
        if (close(file) == -1 && errno != EINTR)
            throw Error{errno};
    }
};
struct OneErrno {
    int file = dup(2);
    ~OneErrno()
    {
        if (close(file) != 0 && errno == EIO)
            throw Error{EIO};
    }
};

void use()
{
    Direct(), Macro(), Helper(), Negative(), OneStatus(), Null(), Bool(), OutParameter(), Errno(), OneErrno();
}
"""
RELEASERS = "Direct Macro Helper Negative OneStatus Null Bool OutParameter Errno OneErrno".split()

LOOKUPS = """
#include <map>
#include <string>

std::map<int, int> sizes{{1, 64}};
std::string setting = "7";
int total;

struct Lookup {
    int key;
    ~Lookup()
    {
        total -= sizes.at(key);
    }
};
struct Parser {
    ~Parser()
    {
        total += std::stoi(setting);
    }
};

int main(int argc, char **)
{
    Lookup lookup{argc};
    Parser parser;
}
"""

HANDLER = """
#include <stdlib.h>
#include "vendor.h"

[[gnu::noinline]] void check(int status)
{
    if (status != 0)
        throw Error{status};
}

static void finish()
{
    check(vendor_close(1));
}

void use()
{
    atexit(finish);
}
"""

# One finding, in ~Buffer. With CATCHING it has the same lines, and cannot terminate.
BUFFER = """
#include "vendor.h"
void host_releasing();

void release(int handle)
{
    if (int status = vendor_release(handle))
        throw Error{status};
}

struct Buffer {
    ~Buffer()
    {
#ifdef CATCHING
        try {
#endif
            host_releasing();
            release(1);
#ifdef CATCHING
        } catch (const Error &) {
        }
#endif
    }
};

void use()
{
    Buffer buffer;
}
"""


def host(main="use();", releasing=""):
    """The vendor's calls succeed, but for the release of a negative handle."""
    return INCLUDES + f"""
        #include <exception>
        #include "vendor.h"
        void use(), release(int handle);
        int vendor_release(int handle) {{ return handle < 0; }}
        int vendor_close(int) {{ return 0; }}
        long vendor_flush(int) {{ return 8; }}
        void *vendor_unmap(int) {{ return stdout; }}
        bool vendor_detach(int) {{ return true; }}
        void vendor_drain(int, int *status) {{ *status = 0; }}
        void host_releasing() {{ {releasing} }}
        int main() {{ {main} }}
    """


class ThrowTest(ConfirmTest):
    def buffer(self, main="use();", releasing="", flags=()):
        self.program({"vendor.h": VENDOR, "buffer.cpp": BUFFER, "host.cpp": host(main, releasing)}, *flags)


class ConfirmedTest(ThrowTest):
    def assert_all_confirmed(self, classes):
        self.run_program("./program")
        tried = self.confirmations()
        self.assertEqual(set(tried), {f"{name}::~{name}" for name in classes})
        self.assertEqual({name: found["text"] for name, found in tried.items() if found["outcome"] != "confirmed"}, {})

    def test_each_kind_of_status(self):
        for level in LEVELS:
            with self.subTest(level):
                self.program({"vendor.h": VENDOR, "releases.cpp": RELEASES, "host.cpp": host()}, level)
                self.assert_all_confirmed(RELEASERS)

    def test_calls_of_the_standard_library(self):
        for level in LEVELS:
            with self.subTest(level):
                self.program({"lookups.cpp": LOOKUPS}, level)
                self.assert_all_confirmed(["Lookup", "Parser"])

    def test_exit_handler_whose_call_is_a_jump(self):
        self.program({"vendor.h": VENDOR, "handler.cpp": HANDLER, "host.cpp": host()}, "-O2")
        self.assert_confirmed()

    def test_stack_shows_the_destructor(self):
        self.buffer()
        self.assertIn("~Buffer", json.dumps(self.assert_confirmed()["stack"]))

    def test_helper_is_first_called_from_elsewhere(self):
        for level in LEVELS:
            with self.subTest(level):
                self.buffer("release(2); try { release(-1); } catch (Error &) {} use();", flags=[level])
                self.assert_confirmed()

    def test_second_thread(self):
        self.buffer("pthread_t thread; pthread_create(&thread, NULL, [](void *p) { use(); return p; }, NULL);"
                    "while (pthread_tryjoin_np(thread, NULL)) usleep(1000);")
        self.assert_confirmed()

    def test_library_that_a_c_program_loads_late(self):
        self.sources({"vendor.h": VENDOR, "buffer.cpp": BUFFER, "host.cpp": host(), "host.c": INCLUDES + """
            int main(void) { ((void (*)(void))dlsym(dlopen("./libbuffer.so", RTLD_NOW), "_Z3usev"))(); }
        """})
        self.compile("libbuffer.so", ["buffer.cpp", "host.cpp"], "-g", "-shared", "-fPIC")
        self.compile("program", ["host.c"], "-g", "-ldl")
        self.assert_confirmed()


class NotConfirmedTest(ThrowTest):
    def probed_buffer(self, probe, releasing):
        """The destructor catches, and the host runs inside the call that is predicted to throw."""
        text = BUFFER.replace("  host_releasing();", "").replace("    if (int status", f"{probe}\nif (int status")
        self.program({"vendor.h": VENDOR, "buffer.cpp": text, "host.cpp": host(releasing=releasing)}, "-DCATCHING")

    def test_destructor_never_runs(self):
        self.buffer("release(1);")
        self.assert_outcome("not-reached")

    def test_exception_is_caught(self):
        for level in LEVELS:
            with self.subTest(level):
                self.buffer(flags=["-DCATCHING", level])
                self.assert_outcome("survived")

    def test_same_throw_terminates_outside_the_destructor(self):
        self.buffer("release(-1); use();")
        self.assert_outcome("not-reached inconclusive")

    def test_same_throw_terminates_after_it_was_caught(self):
        self.buffer("use(); release(-1);", flags=["-DCATCHING"])
        self.assert_outcome("inconclusive")

    def test_another_exception_leaves_the_destructor(self):
        self.buffer(releasing="throw 1;")
        self.assert_outcome("not-reached inconclusive")

    def test_unrelated_exception_terminates_under_a_destructor_that_catches(self):
        self.probed_buffer("host_releasing();", "[]() noexcept { throw 1; }();")
        self.assert_outcome("not-reached inconclusive")

    def test_clean_up_terminates_before_the_exception_is_caught(self):
        self.probed_buffer("struct Probe { ~Probe() { host_releasing(); } } probe;",
                           "if (std::uncaught_exceptions()) std::terminate();")
        self.assert_outcome("inconclusive")

    def test_abort_after_the_place(self):
        self.buffer("use(); abort();", flags=["-DCATCHING"])
        self.assert_outcome("inconclusive")

    def test_hang_after_the_place(self):
        self.buffer("use(); for (;;) pause();", flags=["-DCATCHING"])
        self.assert_hangs_elsewhere()

"""--library: shared objects that really misbehave, shown by running them, and what exitlint says of them."""
import subprocess

from support import ProjectTest

# Two libraries bundle different versions of one dependency, and set it up while they load.
BUNDLED = """\
int kernel_table_version(void) { return VERSION; }
"""
FRAMEWORK = """\
#include <stdlib.h>

int kernel_table_version(void);

__attribute__((constructor)) static void start(void)
{
    if (kernel_table_version() != VERSION)
        abort();
}

__attribute__((visibility("default"))) int ENTRY(void) { return 0; }
"""
HOST = """\
#include <dlfcn.h>

int main(void)
{
    return !dlopen("./libfirst.so", RTLD_NOW | RTLD_GLOBAL) || !dlopen("./libsecond.so", RTLD_NOW);
}
"""

# A runtime holds its lock across a driver's compiler, and its exit handler takes that lock.
RUNTIME = """\
#include <pthread.h>
#include <stdlib.h>

int acme_build_module(const char *source);

static pthread_mutex_t modules_lock = PTHREAD_MUTEX_INITIALIZER;

static void unload_modules(void)
{
    pthread_mutex_lock(&modules_lock);
    pthread_mutex_unlock(&modules_lock);
}

int main(void)
{
    atexit(unload_modules);
    pthread_mutex_lock(&modules_lock);
    int status = acme_build_module("");
    pthread_mutex_unlock(&modules_lock);
    return status != -1;
}
"""
DRIVER = """\
#include <stdlib.h>

int acme_build_module(const char *source)
{
    if (!*source)
        FAIL;
    return 0;
}
"""


class SymbolClashTest(ProjectTest):
    LIBRARIES = ("--library", "libfirst.so", "--library", "libsecond.so", "--")

    def build_and_run(self, *flags, first=(), second=()):
        self.write({"bundled.c": BUNDLED, "framework.c": FRAMEWORK, "host.c": HOST,
                    "weak.h": "#pragma weak kernel_table_version\n", "versions.map": "KERNELS_1 { *; };\n"})
        for version, name in enumerate(["first", "second"]):
            self.run_program("cc", "-shared", "-fPIC", f"-DVERSION={version}", f"-DENTRY={name}_run", *flags,
                             *(first, second)[version], f"-Wl,-soname,lib{name}.so", "bundled.c", "framework.c", "-o",
                             f"lib{name}.so")
        self.run_program("cc", "host.c", "-ldl", "-o", "host")
        return self.run_program("./host", status=None).returncode

    def test_two_libraries_that_crash_together_are_reported_once(self):
        self.assertLess(self.build_and_run(), 0)
        self.assertEqual([rule for rule, _, _ in self.findings(*self.LIBRARIES, status=0)], ["symbol-clash"])
        text = self.exitlint("check", *self.LIBRARIES).stdout
        for word in ("libfirst.so", "libsecond.so", "kernel_table_version"):
            self.assertIn(word, text)

    def test_each_remedy_works_and_is_quiet(self):
        for flag in ("-fvisibility=hidden", "-Wl,--default-symver", "-Wl,-Bsymbolic"):
            with self.subTest(flag):
                self.assertEqual(self.build_and_run(flag), 0)
                self.assertEqual(self.findings(*self.LIBRARIES, status=0), [])

    def test_versions_and_weak_definitions_clash_too(self):
        versioned, weak = ["-Wl,--version-script=versions.map"], ["-include", "weak.h"]
        for first, second in ((versioned, versioned), (versioned, ()), ((), versioned), (weak, ())):
            with self.subTest(first=first, second=second):
                self.assertLess(self.build_and_run(first=first, second=second), 0)
                self.assertEqual([rule for rule, _, _ in self.findings(*self.LIBRARIES, status=0)], ["symbol-clash"])

    def test_a_version_clashes_only_with_its_namesake(self):
        self.write({"old.map": "KERNELS_0 { }; KERNELS_1 { *; } KERNELS_0;\n", "new.map": "KERNELS_2 { *; };\n"})
        for script, clashes in (("versions.map", True), ("new.map", False)):
            with self.subTest(script):
                status = self.build_and_run(first=["-Wl,--version-script=old.map"],
                                            second=[f"-Wl,--version-script={script}"])
                self.assertEqual(status < 0, clashes)
                self.assertEqual(len(self.findings(*self.LIBRARIES, status=0)), clashes)

    def test_a_weak_versioned_copy_wins_too(self):
        versioned = ["-Wl,--version-script=versions.map"]
        self.assertLess(self.build_and_run(first=[*versioned, "-include", "weak.h"], second=versioned), 0)
        self.assertEqual([rule for rule, _, _ in self.findings(*self.LIBRARIES, status=0)], ["symbol-clash"])

    def test_two_weak_copies_are_taken_to_be_alike(self):
        self.assertEqual(self.build_and_run("-include", "weak.h", "-UVERSION", "-DVERSION=1"), 0)
        self.assertEqual(self.findings(*self.LIBRARIES, status=0), [])

    def test_a_truncated_library_is_an_error(self):
        self.build_and_run()
        self.write({"libsecond.so": (self.root / "libsecond.so").read_bytes()[:5000]})
        self.assertIn("libsecond.so is truncated", self.exitlint("check", *self.LIBRARIES, status=2).stderr)


class BinaryDriverTest(ProjectTest):
    def build(self, failure):
        (self.scratch / "driver.c").write_text(DRIVER)
        self.project({"runtime.c": RUNTIME})
        self.run_program("cc", "-shared", "-fPIC", f"-DFAIL={failure}", self.scratch / "driver.c", "-o", "libacme.so")
        self.run_program("cc", "runtime.c", "-pthread", "./libacme.so", "-o", "runtime")

    def test_a_driver_that_exits_is_found_with_no_model(self):
        self.build("exit(1)")
        with self.assertRaises(subprocess.TimeoutExpired):
            self.run_program("./runtime", timeout=1)
        self.assertEqual(self.findings(), [])
        self.assertEqual(self.findings("--library", "libacme.so", status=0), [("exit-deadlock", "runtime.c", 18)])
        text = self.exitlint("check", "--library", "libacme.so").stdout
        self.assertIn("runtime.c:18:18: warning:", text)
        self.assertRegex(text, r"libacme\.so.*imports")

    def test_a_driver_that_returns_an_error_is_quiet(self):
        self.build("return -1")
        self.run_program("./runtime")
        self.assertEqual(self.findings("--library", "libacme.so"), [])

    def test_the_configuration_names_libraries_and_a_model_decides_first(self):
        self.build("exit(1)")
        self.write({".exitlint.yml": "libraries: [libacme.so]\n"})
        self.assertEqual(self.findings(status=0), [("exit-deadlock", "runtime.c", 18)])
        self.write({".exitlint.yml": "libraries: [libacme.so]\nmodels: [{match: acme_build_module}]\n"})
        self.assertEqual(self.findings(), [])

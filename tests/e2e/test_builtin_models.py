"""The built-in rows against real headers. A line that ends in a rule's name must get that finding, and no other may."""
import re

from support import ProjectTest

RULES = "-all,self-deadlock,throwing-dealloc,join-deadlock,unchecked-lookup"

C_LIBRARY = """\
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

static mtx_t plain, nested;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
static atomic_flag c11_flag = ATOMIC_FLAG_INIT;
static int sync_word, atomic_word;
static pthread_once_t started = PTHREAD_ONCE_INIT;

void set_up(void) { mtx_init(&plain, mtx_timed); mtx_init(&nested, mtx_timed | mtx_recursive); }
static void use_plain(void) { mtx_lock(&plain); mtx_unlock(&plain); }
static void use_nested(void) { mtx_lock(&nested); mtx_unlock(&nested); }
void c11_plain(void) { mtx_lock(&plain); use_plain(); mtx_unlock(&plain); } // self-deadlock
void c11_recursive(void) { mtx_lock(&nested); use_nested(); mtx_unlock(&nested); }

static void read_table(void) { pthread_rwlock_rdlock(&table); pthread_rwlock_unlock(&table); }
void two_readers(void) { pthread_rwlock_rdlock(&table); read_table(); pthread_rwlock_unlock(&table); }
void writer(void) { pthread_rwlock_wrlock(&table); read_table(); pthread_rwlock_unlock(&table); } // self-deadlock

static void spin_c11(void) { while (atomic_flag_test_and_set(&c11_flag)) {} }
static void spin_sync(void) { while (__sync_lock_test_and_set(&sync_word, 1)) {} }
static void spin_swap(void) { while (!__sync_bool_compare_and_swap(&atomic_word, 0, 1)) {} }
void c11_twice(void) { spin_c11(); spin_c11(); } // self-deadlock
void c11_released(void) { spin_c11(); atomic_flag_clear(&c11_flag); spin_c11(); }
void sync_twice(void) { spin_sync(); spin_sync(); } // self-deadlock
void sync_released(void) { spin_sync(); __sync_lock_release(&sync_word); spin_sync(); }
void swap_twice(void) { spin_swap(); spin_swap(); } // self-deadlock
void swap_released(void) { spin_swap(); __atomic_store_n(&atomic_word, 0, __ATOMIC_RELEASE); spin_swap(); }

static int compare(const void *a, const void *b) { use_plain(); return a < b; }
void sort(int *v) { mtx_lock(&plain); qsort(v, 9, sizeof *v, compare); mtx_unlock(&plain); } // self-deadlock
void once(void) { mtx_lock(&plain); pthread_once(&started, use_plain); mtx_unlock(&plain); } // self-deadlock

static int work(void *data) { use_plain(); return !data; }
void join(void) { thrd_t t; thrd_create(&t, work, 0); mtx_lock(&plain); thrd_join(t, 0); } // join-deadlock

int level(void) { return atoi(getenv("LEVEL")); } // unchecked-lookup
int is_on(void) { return strcmp("on", getenv("MODE")); } // unchecked-lookup
void start(void *driver) { ((void (*)(void))dlsym(driver, "start"))(); } // unchecked-lookup
"""

CXX_LOCKS = """\
#include <atomic>
#include <condition_variable>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <vector>

using Hold = std::lock_guard<std::mutex>;
static std::mutex m, other;
static std::recursive_mutex nested;
static std::shared_mutex table;
static std::timed_mutex timed;
static std::atomic_flag flag = ATOMIC_FLAG_INIT;
static std::atomic<bool> busy;
static std::condition_variable changed;
static std::once_flag started;

static bool use() { Hold h(m); return true; }
void guard() { Hold h(m); use(); } // self-deadlock
void unique() { std::unique_lock h(m); use(); } // self-deadlock
void unlocked() { std::unique_lock h(m); h.unlock(); use(); }
void deferred() { std::unique_lock h(m, std::defer_lock); use(); }
void scoped() { std::scoped_lock h(other, m); use(); } // self-deadlock
void scoped_ended() { { std::scoped_lock h(other, m); } use(); }
void adopted() { std::lock(m, other); { std::scoped_lock h(std::adopt_lock, m, other); } use(); }
void recursive() { std::lock_guard a(nested); std::lock_guard b(nested); }
void readers() { std::shared_lock a(table); std::shared_lock b(table); }
void upgrade() { std::shared_lock a(table); std::unique_lock b(table); } // self-deadlock
void patient() { std::lock_guard a(timed); std::unique_lock b(timed, std::chrono::seconds(1)); }
void predicate() { std::unique_lock h(m); changed.wait(h, use); } // self-deadlock
void once() { Hold h(m); std::call_once(started, use); } // self-deadlock

static void spin_flag() { while (flag.test_and_set()) {} }
static void spin_bool() { while (busy.exchange(true)) {} }
void flag_twice() { spin_flag(); spin_flag(); } // self-deadlock
void flag_cleared() { spin_flag(); flag.clear(); spin_flag(); }
void bool_twice() { spin_bool(); spin_bool(); } // self-deadlock
void bool_cleared() { spin_bool(); busy = false; spin_bool(); }

struct User { bool run() { return use(); } ~User() { use(); } };
void function() { std::function<bool()> f = use; Hold h(m); f(); } // self-deadlock
void bound(User *u) { auto f = std::bind(&User::run, u); Hold h(m); f(); } // self-deadlock
void member(User *u) { auto f = std::mem_fn(&User::run); Hold h(m); f(u); } // self-deadlock
void invoked() { Hold h(m); std::invoke(use); } // self-deadlock
void task() { std::packaged_task<bool()> t(use); Hold h(m); t(); } // self-deadlock

void reset(std::unique_ptr<User> &p) { Hold h(m); p.reset(); } // self-deadlock
void made() { auto p = std::make_unique<User>(); Hold h(m); p = nullptr; } // self-deadlock
void refilled() { std::unique_ptr<User> p; p.reset(new User); Hold h(m); p.reset(); } // self-deadlock
void empty() { Hold h(m); std::unique_ptr<User> p; }
User *released() { Hold h(m); std::unique_ptr<User> p(new User); return p.release(); }
void moved_out(std::unique_ptr<User> &p) { std::unique_ptr<User> last; Hold h(m); last = std::move(p); }
void may_have_other_owners(std::shared_ptr<User> &p) { Hold h(m); p.reset(); }
void shared_empty() { Hold h(m); std::shared_ptr<User> p; }
void grown(std::vector<std::unique_ptr<User>> &v) { Hold h(m); v.push_back(std::make_unique<User>()); }
void cleared(std::vector<std::unique_ptr<User>> &v) { Hold h(m); v.clear(); } // self-deadlock

void thread() { std::thread t(use); Hold h(m); t.join(); } // join-deadlock
void jthread() { Hold h(m); std::jthread t([] { use(); }); } // join-deadlock
void async() { auto f = std::async(std::launch::async, use); Hold h(m); f.get(); } // join-deadlock
void joined_first() { std::thread t(use); t.join(); Hold h(m); }
"""

CXX_EXCEPTIONS = """\
#include <any>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <regex>
#include <string>

namespace fs = std::filesystem;
struct At { std::map<int, int> m; ~At(); };
At::~At() { m.at(1); } // throwing-dealloc
struct Parse { std::string s; ~Parse(); };
Parse::~Parse() { try { std::stoi(s); } catch (std::invalid_argument &) {} } // throwing-dealloc
struct Caught { std::string s; ~Caught(); };
Caught::~Caught() { try { std::stod(s); } catch (std::logic_error &) {} }
struct Value { std::optional<int> o; ~Value(); };
Value::~Value() { (void)o.value(); } // throwing-dealloc
struct Cast { std::any a; ~Cast(); };
Cast::~Cast() { (void)std::any_cast<int>(a); } // throwing-dealloc
struct Peek { std::any a; ~Peek(); };
Peek::~Peek() { (void)std::any_cast<int>(&a); }
struct Remove { fs::path p; ~Remove(); };
Remove::~Remove() { fs::remove_all(p); } // throwing-dealloc
struct Quiet { fs::path p; ~Quiet(); };
Quiet::~Quiet() { std::error_code e; if (fs::exists(p, e)) fs::remove_all(p / "x", e); }
struct Match { std::string s; ~Match(); };
Match::~Match() { std::regex r(s); } // throwing-dealloc
struct Again { std::exception_ptr e; ~Again(); };
Again::~Again() { if (e) std::rethrow_exception(e); } // throwing-dealloc
struct Grow { std::string s; std::vector<int> v; ~Grow(); };
Grow::~Grow() { s += s.substr(0, 1); v.push_back(1); }

void share(int *p) { std::shared_ptr<int> s(p, [](int *) { throw 1; }); } // throwing-dealloc
std::string home() { return std::getenv("HOME"); } // unchecked-lookup
"""

REPLACED = """\
#include <deque>
#include <future>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

using Hold = std::lock_guard<std::mutex>;
static std::mutex m;
static void use() { Hold h(m); }
struct User { ~User() { use(); } };
struct Handle { int number; };
struct Close { void operator()(Handle *) const { use(); } };
struct Keep { void operator()(User *) const {} };
using Owner = std::unique_ptr<User>;
using Threads = std::vector<std::jthread>;
using Tasks = std::vector<std::future<void>>;

void assigned(Owner &p, Owner &q) { Hold h(m); p = std::move(q); } // self-deadlock
void closed(std::unique_ptr<Handle, Close> &p, decltype(p) q) { Hold h(m); p = std::move(q); } // self-deadlock
void overwritten(std::map<int, Owner> &t, Owner &p) { Hold h(m); t[1] = std::move(p); } // self-deadlock
void first(Owner &q) { Owner p; Hold h(m); p = std::move(q); }
void kept(std::unique_ptr<User, Keep> &p, decltype(p) q) { Hold h(m); p = std::move(q); }
void emptied(std::optional<User> &o) { Hold h(m); o = std::nullopt; } // self-deadlock
void reset(std::optional<User> &o) { Hold h(m); o.reset(); } // self-deadlock
void emplaced(std::optional<User> &o) { Hold h(m); o.emplace(); } // self-deadlock
void erased(std::vector<Owner> &v) { Hold h(m); v.erase(v.begin()); } // self-deadlock
void popped(std::deque<Owner> &d) { Hold h(m); d.pop_front(); } // self-deadlock
void shrunk(std::vector<Owner> &v) { Hold h(m); v.resize(0); } // self-deadlock
void refilled(std::vector<User> &v, User &u) { Hold h(m); v.assign(1, u); } // self-deadlock
void swapped_in(std::vector<Owner> &v, decltype(v) w) { Hold h(m); v = std::move(w); } // self-deadlock
void forgotten(std::map<int, Owner> &t) { Hold h(m); t.erase(1); } // self-deadlock

template <int> void work() { use(); }
void replaced() { std::jthread t(work<0>); Hold h(m); t = std::jthread(); } // join-deadlock
void started() { std::jthread t; { Hold h(m); t = std::jthread(work<1>); } }
void renewed() { auto f = std::async(work<2>); Hold h(m); f = {}; } // join-deadlock
void scoped() { Hold h(m); Threads v; v.emplace_back(work<3>); } // join-deadlock
void grown() { Threads v; Hold h(m); v.emplace_back(work<4>); }
void last() { std::list<std::jthread> v; v.push_back(std::jthread(work<5>)); Hold h(m); v.pop_back(); } // join-deadlock
void optional() { std::optional<std::jthread> t; t.emplace(work<6>); Hold h(m); t.reset(); } // join-deadlock
void owned() { auto t = std::make_unique<std::jthread>(work<7>); Hold h(m); t.reset(); } // join-deadlock
void tasks() { Tasks v; v.push_back(std::async(work<8>)); Hold h(m); v.clear(); } // join-deadlock
void joined() { Threads v; v.emplace_back(work<9>); for (auto &t : v) t.join(); Hold h(m); v.clear(); }
void plain() { std::vector<std::thread> v; v.emplace_back(work<10>); v[0].detach(); Hold h(m); v.clear(); }
"""

LATER_THROWS = """\
#include <cstdio>
#include <cstdlib>
#include <expected>
#include <filesystem>
#include <future>
#include <memory>
#include <variant>

struct Result { std::expected<int, int> e; ~Result(); };
Result::~Result() { (void)e.value(); } // throwing-dealloc
struct Tested { std::expected<int, int> e; ~Tested(); };
Tested::~Tested() { if (e) (void)e.value(); }
struct Either { std::variant<int, char> v; ~Either(); };
Either::~Either() { (void)std::get<char>(v); } // throwing-dealloc
struct Asked { std::variant<int, char> v; std::pair<int, int> p; ~Asked(); };
Asked::~Asked() { if (std::holds_alternative<char>(v)) (void)std::get<char>(v); (void)std::get<0>(p); }

static void flush() { if (std::fflush(stdout)) throw std::runtime_error("full"); }
struct Task { std::future<void> f = std::async([] { flush(); }); Task(); ~Task(); };
Task::Task() = default;
Task::~Task() { f.get(); } // throwing-dealloc
struct Waits { ~Waits(); };
Waits::~Waits() { std::async(flush).wait(); }
struct Catches { ~Catches(); };
Catches::~Catches() { try { std::async(flush).get(); } catch (std::exception &) {} }
struct Calm { ~Calm(); };
Calm::~Calm() { std::async([] { std::fflush(stdout); }).get(); }

struct Node : std::enable_shared_from_this<Node> { Node *parent; void tell() { shared_from_this(); } ~Node(); };
Node::~Node() { parent->tell(); }
struct Leaf : std::enable_shared_from_this<Leaf> { ~Leaf(); };
Leaf::~Leaf() { shared_from_this(); } // throwing-dealloc

void vendor_close();
void vendor_safe() noexcept;
struct Translates { ~Translates(); };
Translates::~Translates() { try { vendor_close(); } catch (std::exception &) { throw 1; } } // throwing-dealloc
struct Needless { ~Needless(); };
Needless::~Needless() { try { vendor_safe(); std::fflush(stdout); } catch (...) { throw 1; } }

namespace fs = std::filesystem;
fs::path direct() { return std::getenv("A"); } // unchecked-lookup
fs::path joined(fs::path p) { return p / std::getenv("B"); } // unchecked-lookup
void appended(fs::path &p) { p /= std::getenv("C"); } // unchecked-lookup
fs::path tested() { const char *d = std::getenv("D"); return d ? fs::path(d) : fs::path("/"); }
"""

SHARED_OWNER = """\
#include <cstdlib>
#include <memory>

struct Fatal { ~Fatal() { std::exit(1); } };
void drop() { auto p = std::make_shared<Fatal>(); p.reset(); }
void empty() { std::shared_ptr<Fatal> p; }
"""

INSPECTED = """\
#include <map>
#include <stdexcept>
struct Table { std::map<int, int> m; ~Table(); };
Table::~Table() { if (m.count(1)) m.at(2); }
struct Relay { std::map<int, int> m; ~Relay(); };
Relay::~Relay() { try { if (m.count(1)) m.at(1); } catch (std::out_of_range &) { throw 1; } }
"""


class BuiltinModelsTest(ProjectTest):
    maxDiff = None

    def check(self, name, source, *flags):
        self.project({name: source}, flags)
        lines = source.splitlines()
        expected = [(mark[1], line) for line in lines if (mark := re.search(r"// ([a-z-]+)$", line))]
        found = self.findings("--strict", "--rule", RULES)
        self.assertCountEqual([(rule, lines[number - 1]) for rule, _, number in found], expected)

    def test_the_c_library(self):
        self.check("uses.c", C_LIBRARY)

    def test_locks_in_libstdcxx(self):
        self.check("uses.cpp", CXX_LOCKS, "-std=c++20")

    def test_locks_in_libcxx(self):
        self.check("uses.cpp", CXX_LOCKS, "-std=c++20", "-stdlib=libc++")

    def test_what_is_replaced_or_removed_is_destroyed(self):
        for flags in ([], ["-stdlib=libc++"]):
            with self.subTest(flags):
                self.check("uses.cpp", REPLACED, "-std=c++20", *flags)

    def test_exceptions_that_were_kept_for_later(self):
        for flags in ([], ["-stdlib=libc++"]):
            with self.subTest(flags):
                self.check("uses.cpp", LATER_THROWS, "-std=c++23", *flags)

    def test_the_last_shared_owner_destroys_the_object(self):
        for flags in ([], ["-stdlib=libc++"]):
            self.project({"uses.cpp": SHARED_OWNER}, flags)
            self.assertRegex(self.exitlint("why", "drop").stdout, r"(?s)can exit.*last shared owner")
            self.assertIn("no known exit", self.exitlint("why", "empty").stdout)

    def test_a_test_of_the_container_is_no_proof_that_a_lookup_succeeds(self):
        self.project({"uses.cpp": INSPECTED}, [])
        self.assertEqual(self.findings(), [])
        self.assertCountEqual([line for _, _, line in self.findings("--unproven", status=0)], [4, 6])

    def test_exceptions_in_libstdcxx(self):
        self.check("uses.cpp", CXX_EXCEPTIONS, "-std=c++17")

    def test_exceptions_in_libcxx(self):
        self.check("uses.cpp", CXX_EXCEPTIONS, "-std=c++17", "-stdlib=libc++")

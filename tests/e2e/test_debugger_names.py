"""`why` and `dump` take a function's name as a debugger prints it."""
from support import ProjectTest

SOURCE = """\
#include <stdlib.h>
namespace app {
namespace { void die(int code) { exit(code); } }
inline namespace v2 { void versioned() {} }
template <class T, int N> struct Pool {
    Pool() {}
    ~Pool() {}
    void grow(int n) const { if (n > N) die(n); }
    void operator()(int n) { grow(n); }
    bool operator<(const Pool &) const { return true; }
    bool operator>(const Pool &) const { return true; }
    Pool &operator<<(int) { return *this; }
    int operator[](int) { return 0; }
    operator const char *() const { return ""; }
    static void operator delete[](void *) {}
};
template <class T> bool operator<(Pool<T, 4> &, T) { return true; }
template <class T> void fill(T n)
{
    Pool<T, 4> pool;
    pool(n); pool << pool[0]; (void)(pool > pool); (void)(pool < pool); (void)(pool < n); (void)(const char *)pool;
    Pool<T, 4>::operator delete[](nullptr);
}
void start(const char *, int n) { [](int m) { fill(m); }(n); versioned(); }
}
int main(int argc, char **argv) { app::start(argv[0], argc); }
"""
NAMES = {
    "app::start": ["app::start(char const*, int)", "app::start[abi:cxx11](char const*, int)", "::app::start",
                   "app::start (name=0x4006f4 \"a(b\", n=1) at pool.cpp:24",
                   "app::start(char const*, int) [clone .cold]",
                   "#1  0x0000555555555171 in app::start (name=0x0, n=1) at pool.cpp:24",
                   "start.isra.0", "start@plt",
                   "app::start(char const*, int)+24", "_ZN3app5startEPKci", "'app::start(char const*, int)'",
                   "`app::start`", "‘app::start’", "`app::start'", "'pool.cpp'::app::start", "pool.cpp:start",
                   "#2  0x000055d0c1a2b171 app::start(char const*, int)", "<_ZN3app5startEPKci+0x18>",
                   "#1 0x55d0 in app::start(char const*, int) /build/pool.cpp:24:38",
                   "==7==    by 0x1091A2: app::start(char const*, int) (pool.cpp:24)",
                   "#1  0x00007f in app::start(char const*, int) () from /usr/lib/libapp.so.1",
                   "#1  app::start (name=0x0, n=1) at /other/version/pool.cpp:900"],
    "app::die": ["app::(anonymous namespace)::die", "void app::(anonymous namespace)::die(int)",
                 "(anonymous namespace)::die(int)", "app::{anonymous}::die", "_ZN3app12_GLOBAL__N_13dieEi.cold"],
    "app::versioned": ["app::v2::versioned()"],
    "app::fill": ["app::fill<int>", "void app::fill<int>(int)", "decltype ({parm#1}+(1)) app::fill<(1>2)>(int)",
                  "std::vector<int, std::allocator<int> > const& app::fill<void (*)(int)>(int)",
                  "void (*app::fill<int>(int))(int)",
                  "unsigned long *app::fill<app::start(int)::{lambda(int)#1}>(int)"],
    "app::Pool::grow": ["app::Pool<int, 4>::grow(int) const", "app::Pool<std::pair<int, int>, 4>::grow(int) const &",
                        "non-virtual thunk to app::Pool<int, 4>::grow(int)"],
    "app::Pool::Pool": ["app::Pool<int, 4>::Pool()"],
    "app::Pool::~Pool": ["app::Pool<int, 4>::~Pool()", "_ZN3app4PoolIiLi4EED2Ev", "#4  ~Pool (this=0x1) at pool.cpp:7"],
    "app::Pool::operator()": ["app::Pool<int, 4>::operator()(int)", "app::Pool<int, 4>::operator() (this=0x1, n=1)"],
    "app::Pool::operator<": ["app::Pool<int, 4>::operator<(app::Pool<int, 4> const&) const"],
    "app::Pool::operator>": ["app::Pool<int, 4>::operator>(app::Pool<int, 4> const&) const"],
    "app::Pool::operator<<": ["app::Pool<int, 4>::operator<<(int)"],
    "app::Pool::operator[]": ["app::Pool<int, 4>::operator[](int)"],
    "app::Pool::operator const char *": ["app::Pool<int, 4>::operator char const*() const"],
    "app::Pool::operator delete[]": ["app::Pool<int, 4>::operator delete[](void*)"],
    "app::operator<": ["bool app::operator< <int>(app::Pool<int, 4>&, int)", "app::operator<<int>"],
    "app::start::(lambda)::operator()": ["app::start(char const*, int)::{lambda(int)#1}::operator()(int) const",
                                         "app::start(char const*, int)::$_0::operator()(int) const",
                                         "app::start(const char*, int)::<lambda(int)>",
                                         "#3  0x0000555 in operator() (__closure=0x7ffe, m=1) at pool.cpp:24",
                                         "app::start(char const*, int)::{lambda(int)#1}::_FUN(int)"],
}


class DebuggerNameTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.project({"pool.cpp": SOURCE})

    def test_each_spelling_gives_the_answer_for_the_plain_name(self):
        for plain, spellings in NAMES.items():
            expected = self.exitlint("why", plain).stdout
            for spelling in spellings:
                with self.subTest(spelling):
                    self.assertEqual(self.exitlint("why", spelling).stdout, expected)

    def test_dump_takes_them_too(self):
        self.assertEqual(self.exitlint("dump", "void app::fill<int>(int)").stdout, self.exitlint("dump", "fill").stdout)

    def test_an_unknown_or_broken_name_is_refused(self):
        self.assertIn("near names: app::start", self.exitlint("why", "app::starts(int)", status=2).stderr)
        for name in ("other::start(int)", "app::Other<int>::grow", "(", "<<", "::", "operator", "a<b(", "'lambda", ""):
            with self.subTest(name):
                self.assertIn("no function called", self.exitlint("why", name, status=2).stderr)

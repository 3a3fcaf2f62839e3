"""Precompiled headers are used where they pay, and never change what a unit means."""
import itertools
import os
import shutil

from indexing import DATABASE, IndexTest

# The planner goes by size, so a comment makes a header worth precompiling and keeps the tests quick.
WEIGHT = f"/*{' ' * 400000}*/\n"
PLAIN = {f"plain{i}.cc": f'#include "shared.h"\nvoid plain{i}() {{}}\n' for i in range(4)}
ODD_ONE_OUT = len(PLAIN)


class PrecompiledHeaders(IndexTest):
    def compare(self, shared, files, flags=()):
        """Indexes with and without. Returns how many units used a precompiled header."""
        shutil.rmtree(self.root / ".exitlint", ignore_errors=True)
        self.project({"shared.h": f"#pragma once\n{shared}\n{WEIGHT}", **PLAIN, **files}, flags)
        counts, report = self.counted_report()
        plain_counts, plain_report = self.counted_report("--no-pch", "--db", "plain.db")
        self.assertEqual(plain_counts.with_pch, 0)
        for table in ("functions", "calls", "(SELECT path, state, cause FROM units)"):
            self.assertEqual(sorted(self.query(f"SELECT * FROM {table}"), key=str),
                             sorted(self.query(f"SELECT * FROM {table}", "plain.db"), key=str))
        self.assertEqual(report, plain_report)
        return counts.with_pch

    def test_the_findings_are_the_same_through_templates_and_the_standard_library(self):
        used = self.compare("""
            #include <cstdlib>
            #include <memory>
            #include <mutex>
            inline std::mutex lock;
            struct Pool { ~Pool() { std::lock_guard<std::mutex> guard(lock); } };
            struct Base { virtual ~Base() {} };
            struct Owner : Base { Owner() {} std::unique_ptr<Pool> pool; };
            template <class F> void locked(F f) { std::lock_guard<std::mutex> guard(lock); f(); }
            """, {"main.cc": '#include "shared.h"\nstatic Pool pool;\nint main() { locked([] { exit(1); }); }\n'})
        self.assertEqual(used, len(PLAIN) + 1)
        self.assertEqual([rule for rule, _, _ in self.findings()], ["exit-deadlock"])
        self.assertIn(("Owner::~Owner", "Base::~Base"), self.calls())
        self.assertEqual(self.query("SELECT name FROM functions WHERE name LIKE 'std::%'"), [])

    def test_implicit_members_that_only_a_later_header_needs(self):
        later = f'#pragma once\n#include "shared.h"\ninline void first() {{ Outer outer; }}\n{WEIGHT * 3}'
        users = {f"user{i}.cc": f'#include "later.h"\nvoid user{i}() {{ Outer outer; }}\n' for i in range(4)}
        # Clang declares Middle's destructor at once, and Outer's only where it is first needed.
        used = self.compare("struct Inner { ~Inner(); };\nstruct Middle { Inner inner; };\n"
                            "struct Outer : Middle {};" + WEIGHT * 2,
                            {"later.h": later, **users})
        self.assertEqual((used, self.query("SELECT count(*) FROM headers")), (8, [(2,)]))
        self.assertIn(("user0", "Outer::~Outer"), self.calls())

    def test_a_macro_that_the_source_defines_first(self):
        used = self.compare("void a(), b();\ninline void f() {\n#ifdef ODD\na();\n#else\nb();\n#endif\n}",
                            {"odd.cc": '#define ODD\n#include "shared.h"\n'})
        self.assertEqual(used, ODD_ONE_OUT)
        self.assertIn(("f", "a"), self.calls())

    def test_a_macro_that_only_another_macro_names(self):
        used = self.compare("void a(), stop();\n#define FAIL() stop()\ninline void f() { FAIL(); }",
                            {"odd.cc": '#include "rename.h"\n#include "shared.h"\n', "rename.h": "#define stop a\n"})
        self.assertEqual(used, ODD_ONE_OUT)
        self.assertIn(("f", "a"), self.calls())

    def test_a_macro_that_an_earlier_header_must_not_see(self):
        used = self.compare("#define LATE",
                            {"odd.cc": '#include "early.h"\n#include "shared.h"\n',
                             "early.h": "void a();\n#ifndef LATE\ninline void f() { a(); }\n#endif\n"})
        self.assertEqual(used, ODD_ONE_OUT)
        self.assertIn(("f", "a"), self.calls())

    def test_a_macro_of_the_command_line_that_the_source_removes(self):
        used = self.compare("#include <assert.h>\nbool ok();\ninline void f() { assert(ok()); }",
                            {"odd.cc": '#undef NDEBUG\n#include "shared.h"\n'}, ["-DNDEBUG"])
        self.assertEqual(used, ODD_ONE_OUT)
        self.assertIn(("f", "ok"), self.calls())

    def test_a_header_in_a_namespace_or_in_extern_c(self):
        used = self.compare("void a();\ninline void f() { a(); }",
                            {"odd.cc": '#include "wrap.h"\n', "wrap.h": 'namespace n {\n#include "shared.h"\n}\n',
                             "c.cc": 'extern "C" {\n#include "shared.h"\n}\n'})
        self.assertEqual(used, ODD_ONE_OUT)
        self.assertIn(("n::f", "n::a"), self.calls())

    def test_a_header_that_must_come_before_the_shared_one(self):
        early = f"#pragma once\nvoid a();\n#ifndef LATE\ninline void f() {{ a(); }}\n#endif\n{WEIGHT * 5}"
        odd = {f"odd{i}.cc": '#include "early.h"\n#include "shared.h"\n' for i in range(3)}
        larger = {name: text + "// longer, so parsed first and taken as the model\n" for name, text in PLAIN.items()}
        self.assertEqual(self.compare("#define LATE\n" + WEIGHT * 2, {**larger, **odd, "early.h": early}), 7)

    def test_a_macro_that_the_header_tests_or_calls_by_a_pasted_name(self):
        used = self.compare("void a(), b(), CALL_X();\n#define PASTE(x, y) x##y\n#define PASS(x, y) PASTE(x, y)\n"
                            "inline void f() { PASS(CALL_, X)(); }\n"
                            "#if PASS(CONFIG_, X)\ninline void g() { b(); }\n#endif",
                            {"odd.cc": '#define CONFIG_X 1\n#include "shared.h"\n',
                             "other.cc": '#include "option.h"\n',
                             "option.h": '#pragma once\n#ifndef CALL_X\n#define CALL_X a\n#endif\n'
                                         '#include "shared.h"\n'})
        self.assertEqual(used, ODD_ONE_OUT)
        self.assertLessEqual({("f", "a"), ("g", "b")}, self.calls())

    def test_a_condition_before_the_header_that_the_header_would_turn(self):
        for test in ("defined LATE", "PASS(LA, TE)"):
            with self.subTest(test):
                self.compare("#define LATE 1",
                             {"paste.h": "#pragma once\n#define PASTE(x, y) x##y\n#define PASS(x, y) PASTE(x, y)\n",
                              **dict.fromkeys(PLAIN, '#include "paste.h"\n#include "shared.h"\n'),
                              "odd.cc": f'#include "paste.h"\n#if {test}\nvoid wrong() {{}}\n#endif\n'
                                        '#include "shared.h"\n'})
                self.assertEqual(self.query("SELECT name FROM functions"), [])

    def assert_order_is_kept(self, shared, first, second, call):
        """Most units include the second header before the first, and one unit does not."""
        usual = '#include "shared.h"\n#include "second.h"\n#include "first.h"\n// longer, so taken as the model\n'
        self.compare(f"void a(), b();\n{shared}",
                     {**dict.fromkeys(PLAIN, usual), "first.h": f"#pragma once\n{first}\n{WEIGHT}",
                      "second.h": f"#pragma once\n{second}\n{WEIGHT}",
                      "odd.cc": '#include "shared.h"\n#include "first.h"\n#include "second.h"\n'})
        self.assertIn(call, self.calls())

    def test_the_order_of_an_overload_and_its_caller(self):
        self.assert_order_is_kept("namespace n { void report(long); }",
                                  "inline void f() { using namespace n; report(1); }", "void report(int);",
                                  ("f", "n::report"))

    def test_the_order_of_a_using_declaration_and_its_user(self):
        self.assert_order_is_kept("void report(long);\nnamespace n { void report(int); }", "using n::report;",
                                  "inline void f() { report(1); }", ("f", "n::report"))

    def test_the_order_of_a_specialisation_and_its_user(self):
        self.assert_order_is_kept("template <class T> struct Way { static void go() { b(); } };",
                                  "template <class T> struct Way<T *> { static void go() { a(); } };",
                                  "inline void f() { Way<int *>::go(); }", ("Way::go", "a"))

    def test_the_order_of_two_counters(self):
        self.assert_order_is_kept("#define PASTE(x, y) x##y\n#define PASS(x, y) PASTE(x, y)\nvoid n0(), n1();",
                                  "inline void f() { PASS(n, __COUNTER__)(); }", "enum { N = __COUNTER__ };",
                                  ("f", "n0"))

    def test_a_standard_header_is_not_moved_before_the_project_s(self):
        self.assert_order_is_kept("namespace n { void exit(long); }\nusing namespace n;",
                                  "inline void f() { exit(1); }", "#include <stdlib.h>", ("f", "n::exit"))

    def assert_either_order_is_kept(self, shared, declaration, use):
        """One unit has the declaration on the other side of its use, in a header that is precompiled or not."""
        usual = '#include "shared.h"\n#include "{}.h"\n#include "{}.h"\n'
        for order, weight in itertools.product((("use", "declaration"), ("declaration", "use")), (WEIGHT, None)):
            common = usual.format(*order) if weight else f'#include "shared.h"\n#include "{order[0]}.h"\n'
            with self.subTest(declaration=declaration, first=order[0], is_precompiled=bool(weight)):
                used = self.compare(f"void a(), b();\n{shared}",
                                    {**dict.fromkeys(PLAIN, common + "// longer, so taken as the model\n" * 2),
                                     "declaration.h": f"#pragma once\n{declaration}\n{WEIGHT}",
                                     "use.h": f"#pragma once\n{use}\n{WEIGHT}",
                                     "odd.cc": usual.format(*reversed(order))})
                self.assertGreaterEqual(used, len(PLAIN))

    def test_each_kind_of_lookup_in_either_order(self):
        report = "inline void report(long) { b(); }\n"
        classes = "namespace n { struct Base {}; struct S : Base {}; enum E { ONE }; }\n"
        for shared, declaration, use in (
            (report, "inline void report(int) { a(); }", "inline void f() { report(1); }"),
            (report, "namespace n { void report(char); }", "namespace n { inline void f() { report(1); } }"),
            (report + "namespace n { void report(int); }", "using namespace n;", "inline void f() { report(1); }"),
            (report + "namespace n { void report(int); }", "using n::report;", "inline void f() { report(1); }"),
            (report, "inline void report(int) { a(); }",
             "template <class T> void run(T t) { report(t); }\ninline void f() { run(1); }"),
            ("namespace n { void report(long); }", "namespace n { inline void report(int) { a(); } }",
             "namespace alias = n;\ninline void f() { alias::report(1); }"),
            ("namespace n { void report(long); }", "namespace n { inline void report(int) { a(); } }",
             "inline void f() { using n::report; report(1); }"),
            (classes + "void handle(n::Base);", "namespace n { void handle(S); }",
             "inline void f() { handle(n::S()); }"),
            (classes, "bool operator==(n::E, n::E);", "inline bool f(n::E e) { return e == e; }"),
            (classes + "struct M : n::Base { void operator+(long); };", "void operator+(M &, int);",
             "inline void f(M m) { m + 1; }"),
            ("struct P {};\nvoid take(...);", "inline void take(P *) { a(); }", "inline void f() { take(0); }"),
            ("struct X { X(int); };\nstruct Y { Y(int); };\nvoid take(X, long);", "void take(Y, int);",
             "inline void f() { take(1, 1); }"),
            ("struct G { ~G(); };", "namespace n { struct G { ~G(); }; }", "namespace n { inline void f() { G g; } }"),
            ("enum { ON = 0 };", "namespace n { enum { ON = 1 }; }",
             "namespace n { inline void f() { if constexpr (ON) a(); else b(); } }"),
            ("namespace d { void go(); }", "namespace n::d { void go(); }",
             "namespace n { inline void f() { d::go(); } }"),
            ("struct Base {};\nstruct D;\nvoid take(void *);\ninline void take(Base *) { a(); }",
             "struct D : Base {};", "inline void f(D *d) { take(d); }"),
            ("template <class T> struct Way { static void go() { b(); } };\n"
             "template <class T> struct Outer : Way<T *> {};",
             "template <class T> struct Way<T *> { static void go() { a(); } };",
             "inline void f() { Outer<int>::go(); }"),
            ("struct S {};\ntemplate <class T> auto has(T t, int) -> decltype(probe(t)) { a(); }\n"
             "template <class T> void has(T, long) { b(); }", "void probe(S);", "inline void f() { has(S(), 1); }"),
        ):
            self.assert_either_order_is_kept(shared, declaration, use)

    def test_each_way_of_the_preprocessor_in_either_order(self):
        paste = "#define PASTE(x, y) x##y\n#define PASS(x, y) PASTE(x, y)\n"
        for shared, declaration, use in (
            (paste + "void CALL_X();", "#define CALL_X a", "inline void f() { PASS(CALL_, X)(); }"),
            ("void stop();\n#define APPLY(m) m()", "#define stop() a()", "inline void f() { APPLY(stop); }"),
            ("void stop();\n#define stop a\n#define FAIL() stop()", "#undef stop", "inline void f() { FAIL(); }"),
        ):
            self.assert_either_order_is_kept(shared, declaration, use)

    def test_a_header_that_another_header_or_a_macro_puts_under_a_pragma_or_in_a_namespace(self):
        shared = "struct S { char c; int i; };\ntemplate <int> struct N { static void go(); };\n" \
                 "template <> struct N<5> { static void go() { void a(); a(); } };\n" \
                 "inline void f() { N<sizeof(S)>::go(); }"
        for before, after in (('#include "push.h"', '#include "pop.h"'),
                              ('#define PACK _Pragma("pack(push, 1)")\nPACK\nint x;', ""),
                              ("#define OPEN namespace n {\n#define CLOSE }\nOPEN\nint x;", "CLOSE")):
            with self.subTest(before):
                used = self.compare(shared, {"push.h": "#pragma pack(push, 1)\n", "pop.h": "#pragma pack(pop)\n",
                                             "odd.cc": f'{before}\n#include "shared.h"\n{after}\n'})
                self.assertEqual(used, ODD_ONE_OUT)

    def test_a_missing_declaration_stays_an_error(self):
        for declaration, use in (("void late();", "late();"), ("struct S { void go(); };", "s->go();")):
            with self.subTest(use):
                self.compare(f"struct S;\n{declaration}",
                             {"odd.cc": f'struct S;\nvoid f(S *s) {{ {use} }}\n#include "shared.h"\n'})
                self.assertEqual(set(self.problems()), {"odd.cc"})

    def test_headers_in_any_order_are_shared_if_no_lookup_changes(self):
        headers = {f"{name}.h": f'#pragma once\n#include "shared.h"\n#include <{standard}>\n'
                                f"namespace {name} {{ struct Own {{}}; void run(Own); }}\n"
                                f"Out &operator<<(Out &, {name}::Own);\nstruct Opaque *get_{name}();\n"
                                f"inline void {name}_print(Out &out)\n"
                                f"{{ out << {name}::Own() << 1; run({name}::Own()); }}\n{WEIGHT}"
                   for name, standard in (("x", "cstddef"), ("y", "cstdint"), ("z", "cstring"))}
        sources = {f"order{i}.cc": "".join(f'#include "{name}"\n' for name in order)
                   for i, order in enumerate(itertools.permutations(headers))}
        used = self.compare("struct Out { Out &operator<<(int); };",
                            {**headers, **sources, **dict.fromkeys(PLAIN, sources["order0.cc"])})
        self.assertEqual((used, self.query("SELECT count(*) FROM headers")), (len(PLAIN) + len(sources), [(1,)]))

    def test_an_error_that_only_the_other_units_have(self):
        self.compare("inline void f() { early(); }",
                     {**{name: text + "// longer, so parsed first\n" * 3 for name, text in PLAIN.items()},
                      "odd.cc": 'void early();\n#include "shared.h"\n'})
        self.assertEqual(set(self.problems()), set(PLAIN))

    def compare_commands(self, shared, files, flags):
        """Each plain unit has its own flags. Returns how many used a precompiled header, and how many there are."""
        self.write({"shared.h": f"#pragma once\n{shared}\n{WEIGHT}", **PLAIN, **files})
        self.write_commands({name: f"c++ {own}" for name, own in zip(PLAIN, flags)})
        counts = self.index()
        self.index("--no-pch", "--db", "plain.db")
        self.assertEqual(self.calls(), self.calls("plain.db"))
        return counts.with_pch, counts.pch_built

    def test_a_macro_flag_that_no_shared_header_sees(self):
        files = {name: f'#include "shared.h"\n#ifdef ONLY{i}\nvoid own{i}() {{ CALL(); }}\n#endif\n'
                       f"#if defined ONLY{(i + 1) % 4}\nvoid wrong() {{ a(); }}\n#endif\n"
                 for i, name in enumerate(PLAIN)}
        flags = [f"-DONLY{i} -DCALL={'ab'[i % 2]}" for i in range(4)]
        self.assertEqual(self.compare_commands("void a(), b();", files, flags), (4, 1))
        self.assertEqual(self.calls(), {("own0", "a"), ("own1", "b"), ("own2", "a"), ("own3", "b")})

    def test_a_macro_flag_that_the_shared_header_sees(self):
        shared = "void a(), b(), CALL();\n#define INNER CALL\nstatic inline void f() { INNER(); }"
        for odd in ("-DCALL=b", ""):
            with self.subTest(odd):
                shutil.rmtree(self.root / ".exitlint", ignore_errors=True)
                self.assertEqual(self.compare_commands(shared, {}, ["-DCALL=a"] * 3 + [odd]), (3, 1))

    def test_a_folder_flag_that_changes_nothing_until_a_header_is_put_there(self):
        files = {"all/x.h": "#pragma once\nvoid a();\n#define CALL a\n",
                 **{f"own{i}/other.h": "" for i in range(4)},
                 **{name: f'#include "shared.h"\nvoid f{i}() {{ CALL(); }}\n' for i, name in enumerate(PLAIN)}}
        flags = [f"-Iown{i} -Iall" for i in range(4)]
        self.assertEqual(self.compare_commands("#include <x.h>", files, flags), (4, 1))
        for i in (3, 2, 1, 0):
            self.write({f"own{i}/x.h": "#pragma once\nvoid b();\n#define CALL b\n"})
            self.index()
            self.assertEqual(self.calls(), {(f"f{j}", "ab"[j >= i]) for j in range(4)})

    def test_a_built_in_function_that_a_system_header_uses_first(self):
        early = "#pragma once\n#pragma GCC system_header\ninline int early(int x) { return __builtin_clz(x); }\n"
        source = '#include "early.h"\n#include "shared.h"\n'
        sources = {name: source.replace("early", f"early{i}") for i, name in enumerate(PLAIN)}
        used = self.compare("inline int f(int x) { return __builtin_clz(x); }",
                            {**sources, **{f"early{i}.h": early for i in range(len(PLAIN))}})
        self.assertEqual(used, len(PLAIN))

    def test_a_standard_header_that_another_brings_into_a_namespace(self):
        usual = '#include <fcntl.h>\n#include "shared.h"\n// longer, so taken as the model\n'
        used = self.compare("namespace n {\n#include <sys/file.h>\ninline void f() { creat(nullptr, 0); } }",
                            {**dict.fromkeys(PLAIN, usual), "odd.cc": '#include "shared.h"\n'})
        self.assertEqual(used, ODD_ONE_OUT)

    def test_an_exported_comparison_is_no_weak_alias(self):
        used = self.compare('struct S {};\n__attribute__((visibility("default"))) bool operator==(S, S);', {})
        self.assertEqual(used, len(PLAIN))

    def test_the_headers_that_a_header_starts_with_are_shared(self):
        own = {f"own{i}.h": f'// own\n#ifndef OWN{i}\n#define OWN{i}\n#ifdef _WIN32\nint x;\n#elif 1\n'
                            f'#include "shared.h"\n#endif\nint own{i}();\n#endif\n' for i in range(len(PLAIN))}
        sources = {name: f'#include "own{i}.h"\n' for i, name in enumerate(PLAIN)}
        self.assertEqual(self.compare("inline void f() {}", {**own, **sources}), len(PLAIN))

    def test_headers_that_include_each_other(self):
        self.compare('#include "inner.h"\nvoid report(int);',
                     {"inner.h": '#pragma once\n#include "shared.h"\nnamespace n { void report(long); }\n'
                                 "using namespace n;\ninline void f() { report(1); }\n" + WEIGHT})
        self.assertIn(("f", "n::report"), self.calls())

    def test_a_header_without_a_guard_before_the_shared_one(self):
        used = self.compare("void report(long);\ninline void f() { report(1); }",
                            {"odd.cc": '#include "bare.h"\n#include "shared.h"\n',
                             "bare.h": "namespace n { void report(int); }\nusing namespace n;\n"})
        self.assertEqual(used, ODD_ONE_OUT)
        self.assertIn(("f", "n::report"), self.calls())

    def test_assert_keeps_the_meaning_that_it_had_when_it_was_included(self):
        source = '#include <cassert>\n#include "shared.h"\nbool ok();\nvoid f() { assert(ok()); }\n'
        self.compare("#define NDEBUG", dict.fromkeys(PLAIN, source))
        self.assertIn(("f", "ok"), self.calls())

    def test_a_pragma_that_the_header_leaves_pushed(self):
        source = '#include "shared.h"\n#pragma pop_macro("CALL")\nvoid f() { CALL(); }\n'
        self.compare('void a(), b();\n#define CALL a\n#pragma push_macro("CALL")\n#undef CALL\n#define CALL b',
                     dict.fromkeys(PLAIN, source))
        self.assertIn(("f", "a"), self.calls())

    def test_a_pragma_before_the_header(self):
        used = self.compare("struct S { char c; int i; };\nvoid a(), b();\n"
                            "inline void f() { if (sizeof(S) == 5) a(); else b(); }",
                            {"odd.cc": '#pragma pack(1)\n#include "shared.h"\n'})
        self.assertEqual(used, ODD_ONE_OUT)

    def test_what_is_declared_after_the_header_and_found_by_its_templates(self):
        shared = """
            void a(), b();
            namespace n { struct Base {}; struct S : Base {}; enum E { ONE }; }
            template <class T> void handle(T, long) { b(); }
            template <class T> struct Way { static void go() { b(); } };
            template <class T> void run(T t, n::E e) { handle(t, 1); Way<T *>::go(); }
            template <class T> void compare(T t) { (void)(t == t); }
            inline void f() { run(n::S(), n::ONE); compare(n::ONE); }
            """
        later = {"namespace n { void handle(S, int) { a(); } }": ("run", "n::handle"),
                 "namespace n { template <class T> void handle(T, int) { a(); } }": ("run", "n::handle"),
                 "namespace m { void handle(n::S, int); }\nnamespace n { using m::handle; }": ("run", "m::handle"),
                 "namespace n { inline namespace v1 { void handle(S, int); } }": ("run", "n::handle"),
                 "namespace n { struct O {}; void handle(S, int, O = O()); }": ("run", "n::handle"),
                 "namespace n { bool operator==(E, E); }": ("compare", "n::operator=="),
                 "template <class T> struct Way<T *> { static void go() { a(); } };": ("Way::go", "a"),
                 "template <> struct Way<n::S *> { static void go() { a(); } };": ("Way::go", "a"),
                 "template <> void handle(n::S, long) { a(); }": ("handle", "a")}
        for text, call in later.items():
            with self.subTest(text):
                self.assertEqual(self.compare(shared, {"odd.cc": f'#include "shared.h"\n{text}\n'}), len(PLAIN))
                self.assertIn(call, self.calls())

    def test_a_later_overload_for_another_class_is_no_obstacle(self):
        used = self.compare("struct S {};\nvoid handle(S);\ntemplate <class T> void run(T t) { handle(t); }\n"
                            "inline void f() { run(S()); }",
                            {"odd.cc": '#include "shared.h"\nstruct Own {};\nvoid handle(Own);\n'})
        self.assertEqual(used, len(PLAIN) + 1)

    def test_a_template_that_only_some_units_can_instantiate(self):
        self.compare("struct Late;\ntemplate <class T> void run(T *t) { t->run(); }\n"
                     "inline void f(Late *l) { run(l); }",
                     {**{name: text + "// longer, so parsed first\n" * 3 for name, text in PLAIN.items()},
                      "odd.cc": '#include "shared.h"\nstruct Late { void run(); };\n'})
        self.assertEqual(set(self.problems()), set(PLAIN))

    def test_a_header_that_is_only_included_on_a_false_condition(self):
        used = self.compare("inline void f() {}", {"odd.cc": '#if 0\n#include "shared.h"\n#endif\nvoid f() {}\n'})
        self.assertEqual(used, ODD_ONE_OUT)

    def test_a_template_that_is_defined_after_the_header_uses_it(self):
        self.compare("template <class T> void late(T);\ninline void f() { late(1); }",
                     {"odd.cc": '#include "shared.h"\nvoid a();\ntemplate <class T> void late(T) { a(); }\n'})
        self.assertIn(("late", "a"), self.calls())

    def test_a_template_whose_argument_is_completed_after_the_header(self):
        users = dict.fromkeys(PLAIN, '#include "shared.h"\nvoid a();\nstruct Late { void run() { a(); } };\n')
        self.compare("struct Late;\ntemplate <class T> void run(T *t) { t->run(); }\n"
                     "inline void f(Late *l) { run(l); }", users)
        self.assertEqual(self.problems(), {})
        self.assertIn(("run", "Late::run"), self.calls())

    def test_a_header_with_a_real_error_is_still_used(self):
        self.assertGreater(self.compare("inline int f() { return missing; }", {}), 0)
        self.assertEqual(len(self.problems()), len(PLAIN))

    def test_a_forced_header_is_read_once(self):
        self.assertEqual(self.compare("inline void f() { forced(); }", {"forced.h": "inline void forced() {}\n"},
                                      ["-include", f"{self.root}/forced.h"]), len(PLAIN))

    def test_an_edit_reuses_the_header_and_a_changed_header_replaces_it(self):
        self.compare("inline void f() {}", {})
        os.utime(self.root / "shared.h", (1, 1))
        self.write({"plain0.cc": PLAIN["plain0.cc"] + "void more() {}\n"})
        self.assertEqual(self.index(), (1, 1, 0))
        self.write({"shared.h": f"#pragma once\n{WEIGHT}"})
        self.assertEqual(self.index(), (len(PLAIN), len(PLAIN), 1))
        self.assertEqual(len(list((self.root / f"{DATABASE}-pch").glob("*.pch"))), 1)

    def test_a_header_that_hides_one_of_the_precompiled_ones(self):
        self.compare("#include <x.h>\ninline void f() { CALL(); }\n",
                     {"first/other.h": "", "second/x.h": "void a();\n#define CALL a\n"},
                     [f"-I{self.root}/first", f"-I{self.root}/second"])
        self.write({"first/x.h": "void b();\n#define CALL b\n"})
        self.assertEqual(self.index(), (len(PLAIN), len(PLAIN), 1))
        self.assertEqual(self.calls(), {("f", "b")})

    def test_nothing_is_parsed_again_when_the_headers_are_deleted(self):
        self.assertEqual(self.compare("inline void f() {}", {}), len(PLAIN))
        shutil.rmtree(self.root / f"{DATABASE}-pch")
        self.assertEqual(self.index().parsed, 0)

    def test_a_damaged_or_missing_file_falls_back_silently(self):
        self.compare("inline void f() {}", {})
        binary, = (self.root / f"{DATABASE}-pch").glob("*.pch")
        for step, damage in enumerate((lambda: os.truncate(binary, 5000), binary.unlink)):
            damage()
            self.write({"plain0.cc": f'#include "shared.h"\nvoid step{step}() {{ f(); }}\n'})
            self.assertEqual(self.index("--strict"), (1, 0, 0))
            self.assertIn((f"step{step}", "f"), self.calls())

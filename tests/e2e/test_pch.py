"""Precompiled headers are used where they pay, and never change what a unit means."""
import os

from indexing import DATABASE, IndexTest

# The planner goes by size, so a comment makes a header worth precompiling and keeps the tests quick.
WEIGHT = f"/*{' ' * 400000}*/\n"
PLAIN = {f"plain{i}.cc": f'#include "shared.h"\nvoid plain{i}() {{}}\n' for i in range(4)}
ODD_ONE_OUT = len(PLAIN)


class PrecompiledHeaders(IndexTest):
    def compare(self, shared, files, flags=()):
        """Indexes with and without. Returns how many units used a precompiled header."""
        self.project({"shared.h": f"#pragma once\n{shared}\n{WEIGHT}", **PLAIN, **files}, flags)
        counts = self.index("-j1")
        self.assertEqual(self.index("--no-pch", "--db", "plain.db").with_pch, 0)
        for table in ("functions", "calls", "(SELECT path, state, cause FROM units)"):
            self.assertEqual(sorted(self.query(f"SELECT * FROM {table}"), key=str),
                             sorted(self.query(f"SELECT * FROM {table}", "plain.db"), key=str))
        self.assertEqual(self.report(), self.report("--no-pch", "--db", "plain.db"))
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

    def test_a_damaged_or_missing_file_falls_back_silently(self):
        self.compare("inline void f() {}", {})
        binary, = (self.root / f"{DATABASE}-pch").glob("*.pch")
        for step, damage in enumerate((lambda: os.truncate(binary, 5000), binary.unlink)):
            damage()
            self.write({"plain0.cc": f'#include "shared.h"\nvoid step{step}() {{ f(); }}\n'})
            self.assertEqual(self.index("--strict"), (1, 0, 0))
            self.assertIn((f"step{step}", "f"), self.calls())

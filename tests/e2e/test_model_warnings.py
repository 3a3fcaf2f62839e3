"""A model that does nothing, or names what is not there, gets a warning."""
import json

from gating import GateTest
from support import ProjectTest

CLIENT = """\
struct Gate;
struct Hooks { void (*fatal)(int); } hooks;
Gate *gate, *big_lock;
void enter(Gate *), leave(Gate *), vm_enter(), vm_leave(), print(const char *, ...);
void wait(Gate *), wait(Gate *, int);
namespace vendor { void compile(); }
struct Pool { Gate *mutex_; void grow(int); static void reset(); };
void use(Pool &pool)
{
    enter(gate); leave(big_lock); vm_enter(); vm_leave(); print("%d", 1); wait(gate); wait(pool.mutex_, 1);
    vendor::compile(); pool.grow(1); Pool::reset(); hooks.fatal(1);
}
"""


class WordingTest(ProjectTest):
    def warnings(self, *rows):
        self.project({"client.cpp": CLIENT, ".exitlint.yml": "models:\n" + "".join(f"- {{{row}}}\n" for row in rows)})
        return json.loads(self.exitlint("check", "--format", "json").stdout)["warnings"]

    def test_sound_models_get_none(self):
        self.assertEqual(self.warnings(
            "match: 'vendor::.*', never_throws: true", "match: vendor::compile, exits: exit, replaced_by: Hooks::fatal",
            "match: enter, locks: 1", "match: leave, unlocks: big_lock", "match: Pool::grow, locks: [this, mutex_]",
            "match: vm_enter, locks: vm::gil", "match: vm_leave, unlocks: vm::gil",
            "match: print, exits: exit, unless_zero: 2", "match: wait, cases: [{if: 2, waits: true}]",
            "match: Hooks::fatal, exits: exit, unless_zero: 1"), [])

    def test_each_fault_is_named(self):
        for rows, words in (
                (["match: compile, exits: exit"], ":2:11: the model 'compile' matches no function that is defined or "
                                                  "called; the nearest is 'vendor::compile'"),
                (["match: vm_entre, never_throws: true"], "the nearest is 'vm_enter'"),
                (["match: enter, signature: int, locks: 1"], "fits no function's signature; one of that name has '_'"),
                (["match: 'vm_.*'", "match: vm_enter, waits: true"], "as the one on line 2 comes first for 'vm_enter'"),
                (["match: enter, locks: 2"], ":2:25: the model 'enter' names argument 2, but 'enter' takes 1"),
                (["match: enter|vm_enter, locks: 1"], "but 'vm_enter' takes 0"),
                (["match: Pool::grow, starts_thread: 1, handle: 2"], "names argument 2, but 'Pool::grow' takes 1"),
                (["match: wait, cases: [{if: 3, waits: true}]"], "names argument 3"),
                (["match: Hooks::fatal, exits: exit, unless_zero: 2"], "names argument 2"),
                (["match: Pool::reset, locks: this"], "names `this`"),
                (["match: enter, locks: nothing_like_it"], "names 'nothing_like_it', but the code uses no global"),
                (["match: enter, locks: mutex_"], "the nearest is 'Pool::mutex_'"),
                (["match: vm_enter, locks: big_lok", "match: vm_leave, unlocks: big_lok"], "the nearest is 'big_lock'"),
                (["match: vm_enter, locks: vm::gil", "match: vm_leave, unlocks: vm::gill"], "nearest is 'vm::gill'"),
                (["match: enter, exits: exit, replaced_by: Hooks::fatl"], "the nearest is 'Hooks::fatal'")):
            with self.subTest(rows):
                self.assertIn(words, "".join(self.warnings(*rows)[:1]))


class RunsTest(GateTest):
    def setUp(self):
        super().setUp()
        self.append("app.h", "void vendor_compile(int n);\n")
        self.edit("step.c", "total += n;", "vendor_compile(n);")

    def model(self, name):
        self.write({".exitlint.yml": f"models:\n  - match: {name}\n    exits: exit\n"})

    def test_every_run_says_it_once_and_keeps_its_status(self):
        self.model("vendor_compile")
        self.assertEqual(self.exitlint("check", status=1).stderr, "")
        self.model("vendor_compiel")
        self.save()
        self.append("step.c", "int added;\n")
        self.git("add", "-A")
        for words in (["check"], ["check"], ["check", "--format", "sarif"], ["check", "--strict"], ["report"],
                      ["handlers"], ["why", "step"], ["baseline"], ["check", "--staged"]):
            with self.subTest(words):
                stderr = self.exitlint(*words).stderr
                self.assertEqual(stderr.count("warning: .exitlint.yml:2:12: the model 'vendor_compiel'"), 1)
                self.assertNotIn("may be why", stderr)

    def test_a_unit_that_failed_may_be_why(self):
        self.model("vendor_compile")
        (self.root / "step.c").unlink()
        self.assertIn("1 of 3 units not fully analysed, which may be why", self.exitlint("check").stderr)

    def test_a_match_in_one_configuration_is_enough(self):
        self.model("vendor_compile")
        self.edit("step.c", "vendor_compile(n);", "\n#ifdef VENDOR\nvendor_compile(n);\n#endif")
        plain = json.loads((self.root / "build/compile_commands.json").read_text())
        self.write_database(["main.c", "work.c", "step.c"], ["-DVENDOR"])
        vendor = json.loads((self.root / "build/compile_commands.json").read_text())
        self.write({"build/compile_commands.json": json.dumps(plain + vendor)})
        self.assertEqual(self.report(status=1)["warnings"], [])

    def test_a_match_in_a_library_is_enough(self):
        self.model("give_up")
        self.write({"acme.c": "void give_up(void);\nvoid vendor_compile(int n) { give_up(); }\n"})
        self.run_program("cc", "-shared", "-fPIC", "acme.c", "-o", "libacme.so")
        self.assertEqual(self.report("--library", "libacme.so")["warnings"], [])
        self.assertEqual(len(self.report()["warnings"]), 1)

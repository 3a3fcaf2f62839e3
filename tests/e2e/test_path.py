"""`exitlint path`: which chains it finds, how it takes names, and its formats."""
import itertools
import json
import random
from xml.etree import ElementTree

from support import ProjectTest

KINDS = """\
#include <stdlib.h>
static void die() { exit(1); }
struct Guard { ~Guard() { hook(); } static void (*hook)(); };
void (*Guard::hook)() = die;
namespace app {
struct Job { virtual void run() = 0; };
struct Loud : Job { void run() override { Guard guard; } };
struct Quiet : Job { void run() override {} };
template <class T> struct Pool {
    void start(Job *job) const {
        job->run();
    }
};
}
int main(int count, char **) {
    app::Pool<int>().start(count ? (app::Job *)new app::Loud : new app::Quiet);
}
"""
NAMESAKES = {
    "a.c": "static void help(void) {}\nvoid a(void) { help(); }\n",
    "b.c": "#include <stdlib.h>\nstatic void help(void) { exit(1); }\nvoid b(void) { help(); }\n",
    "c.cpp": """\
        #include <stdlib.h>
        void log(int) {}
        void log(char) { abort(); }
        void log(long) { log(1); }
        void c() { log(1); }
        struct Worker { void exit() {} };
        static void stop() { exit(0); }
        void d(Worker w) { w.exit(); stop(); }
        """,
}


class PathTest(ProjectTest):
    def answer(self, *words):
        return json.loads(self.exitlint("path", "--format", "json", *words).stdout)

    def chains(self, *words):
        return [[chain["hops"][0]["caller"], *(hop["callee"] for hop in chain["hops"])]
                for chain in self.answer(*words)["chains"]]


class Chains(PathTest):
    def test_every_kind_of_call(self):
        self.project({"main.cpp": KINDS})
        self.assertEqual(self.exitlint("path", "main", "exit").stdout, """\
main reaches exit in 5 calls, by 1 chain

main.cpp:15: main
  direct    main.cpp:16   calls app::Pool::start
  virtual   main.cpp:11   calls app::Loud::run (a guess: one of 2 targets)
  implicit  main.cpp:7    calls Guard::~Guard
  pointer   main.cpp:3    calls die
  direct    main.cpp:2    calls exit
""")
        hop = self.answer("main", "exit")["chains"][0]["hops"][1]
        self.assertEqual([hop[key] for key in ("kind", "file", "line", "is_guess")], ["virtual", "main.cpp", 11, True])

    def test_random_graphs_give_exactly_their_shortest_chains(self):
        chance = random.Random(1)
        names = [f"f{i}" for i in range(14)]
        calls = {name: chance.sample(names, 3) for name in names}
        self.project({"a.c": "".join(f"void {name}(void);\n" for name in names) + "".join(
            f"void {name}(void) {{ {' '.join(callee + '();' for callee in calls[name])} }}\n" for name in names)})
        for start, goal in itertools.product(names[:4], names[:7]):
            walks, expected = [[start]], []
            while walks and not expected:
                walks = [[*walk, name] for walk in walks for name in calls[walk[-1]] if name not in walk[1:]]
                expected = [walk for walk in walks if walk[-1] == goal]
            self.assertCountEqual(self.chains(start, goal, "--limit", "1000"), expected)

    def test_very_many_chains_are_counted(self):
        source = "void a70(void) {}\nvoid b70(void) {}\n" + "".join(
            f"void {side}{i}(void) {{ a{i + 1}(); b{i + 1}(); }}\n" for i in reversed(range(70)) for side in "ab")
        self.project({"a.c": source})
        answer = self.answer("a0", "a41")
        self.assertEqual([answer["length"], answer["count"], len(answer["chains"])], [41, 2**40, 10])
        self.assertEqual(len({tuple(chain) for chain in self.chains("a0", "a41", "--limit=200")}), 200)
        self.assertFalse(self.answer("a0", "a70")["is_count_exact"])
        self.assertRegex(self.exitlint("path", "a0", "a70").stdout, r"by at least \d+ chains; 10 shown \(--limit")
        self.assertIn("from 1 to", self.exitlint("path", "a0", "a1", "--limit", "0", status=2).stderr)

    def test_chains_with_no_guess_come_first(self):
        self.project({"a.c": """\
            static void goal(void) {}
            static void a(void) { goal(); }
            static void b(void) { goal(); }
            static void z(void) { goal(); goal(); }
            static void (*const table[])(void) = {a, b};
            void start(int i) { table[i](); z(); }
            """})
        self.assertEqual([chain[1] for chain in self.chains("start", "goal")], ["z", "a", "b"])

    def test_namesakes_are_apart(self):
        self.project(NAMESAKES)
        self.assertEqual(self.chains("a", "exit"), [])
        self.assertEqual(self.chains("b", "exit"), [["b", "help", "exit"]])
        self.assertEqual(self.chains("c", "abort"), [])
        self.assertEqual(self.chains("log", "log"), [])
        self.assertEqual(self.chains("log(long)", "log(int)"), [["log", "log"]])
        self.assertEqual(self.chains("a.c:help", "exit"), [])
        self.assertEqual(self.chains("b.c:2", "exit"), [["help", "exit"]])
        self.assertEqual(self.chains("d", "exit"), [["d", "stop", "exit"]])
        self.assertIn("calls help of b.c:2", self.exitlint("path", "b", "help").stdout)

    def test_a_function_that_can_exit_stands_in_for_exit(self):
        self.project({"a.c": '#include <err.h>\n#include <stdlib.h>\nvoid f(void) { errx(1, "no"); }\n'
                             "void g(void) { quick_exit(1); }\n"})
        self.assertEqual(self.chains("f", "exit"), [["f", "errx"]])
        self.assertIn("assumes: errx can call exit", self.exitlint("path", "f", "exit").stdout)
        self.assertEqual(self.chains("g", "exit"), [])

    def test_no_chain_names_what_could_hide_one(self):
        self.project({"a.c": "extern void (*hook)(void);\nvoid inner(void) { hook(); }\nvoid outer(void) { inner(); }\n"
                             "void apart(void) { hook(); }\n", "broken.c": '#include "missing.h"\n'})
        text = self.exitlint("path", "outer", "apart").stdout
        self.assertRegex(text, r"(?s)^no chain .* from outer to apart\n.*a\.c:2 +in inner\n.*broken\.c")
        answer = self.answer("outer", "abort")
        self.assertEqual([answer["count"], answer["length"], answer["chains"]], [0, None, []])
        self.assertEqual([call["caller"] for call in answer["unknown_calls"]], ["inner"])
        self.assertEqual([unit["file"] for unit in answer["incomplete_units"]], ["broken.c"])
        self.exitlint("path", "outer", "apart", "--strict", status=2)


class Names(PathTest):
    def test_what_people_paste(self):
        self.project({"src/main.cpp": KINDS})
        for name in ("start", "Pool::start", "app::Pool<int>::start(app::Job*) const", "main.cpp:11",
                     "_ZNK3app4PoolIiE5startEPNS_3JobE", f"{self.root}/src/main.cpp:11:9",
                     "#1  0x0000555 in app::Pool<int>::start (this=0x1, job=0x2) at /ci/src/main.cpp:11"):
            self.assertEqual(self.chains(name, "Loud::run"), [["app::Pool::start", "app::Loud::run"]], name)
        for name in ("::exit", "std::exit", "exit(int)", "__GI_exit", "exit@plt"):
            self.assertEqual(self.chains("die", name), [["die", "exit"]], name)

    def test_bad_names(self):
        self.project({"main.cpp": KINDS})
        for words, message in ((["strat", "exit"], "no function called 'strat'"), (["main", "exitt"], "names: exit"),
                               (["Pool::stard", "exit"], "near names: app::Pool::start"), (["", "exit"], "called ''"),
                               (["main.cpp:1", "exit"], "line 1 of main.cpp"), (["main"], "name two functions"),
                               (["other.cpp:die", "exit"], "'die' in other.cpp")):
            done = self.exitlint("path", *words, status=2)
            self.assertIn(message, done.stderr)
            self.assertEqual(done.stdout, "")


class Graphviz(PathTest):
    def labels(self, *words):
        graph = self.exitlint("path", *words).stdout
        picture = self.run_program("dot", "-Tsvg", stdin=None, input=graph)
        self.assertEqual(picture.stderr, "")
        return [text.text for text in ElementTree.fromstring(picture.stdout).findall(".//{*}text")]

    def test_dot_shows_names_as_they_are(self):
        file, long_name = 'a\\N"&lt;é.cpp', "x" * 17000
        self.project({file: f"""\
            #include <stdlib.h>
            struct S {{}};
            void {long_name}() {{ exit(1); }}
            int operator""_km(unsigned long long) {{ {long_name}(); return 0; }}
            void operator<<(S, int) {{ 1_km; }}
            void node() {{ S() << 1; }}
            """})
        labels = self.labels("node", "exit", "--format", "dot")
        for label in ("node", "operator<<", 'operator""_km', long_name, f"{file}:5", "direct"):
            self.assertIn(label, labels)
        self.assertIn("no chain", self.labels("exit", "node", "--format", "graphviz")[0])

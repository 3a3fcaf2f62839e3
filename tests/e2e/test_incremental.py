"""A run parses only what changed, and finds what a cold run finds. So do merged shards."""
import json
import os
import random
import shutil

from indexing import DEADLOCK_FINDINGS, IndexTest
from support import DEADLOCK

SEED = int(os.environ.get("EXITLINT_SEED", "1"))
STEPS = int(os.environ.get("EXITLINT_STEPS", "15"))


class WhatIsParsed(IndexTest):
    def setUp(self):
        super().setUp()
        self.flags = [f"-I{self.root}/first", f"-I{self.root}/second"]
        self.project({"a.c": '#include <inner.h>\nvoid a(void) { CALL(); }\n', "b.c": "void b(void) {}\n",
                      "second/inner.h": '#include "deep.h"\n', "second/deep.h": "#define CALL old\n",
                      "first/other.h": ""}, self.flags)
        self.assertEqual(self.index().parsed, 2)

    def assert_only_a_is_parsed(self):
        self.assertEqual(self.index().parsed, 1)
        self.assertEqual(self.calls(), {("a", "new")})
        self.assertEqual(self.index().parsed, 0)

    def test_nothing_after_a_touch(self):
        for path in self.root.rglob("*.[ch]"):
            os.utime(path, (1, 1))
        self.assertEqual(self.index().parsed, 0)

    def test_the_includers_of_a_header_whose_size_and_time_stay(self):
        header = self.root / "second/deep.h"
        before = header.stat()
        header.write_text("#define CALL new\n")
        os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assert_only_a_is_parsed()

    def test_the_includers_of_a_header_that_is_now_hidden_by_another(self):
        self.write({"first/inner.h": "#define CALL new\n"})
        self.assert_only_a_is_parsed()

    def test_a_unit_that_tested_for_a_header(self):
        self.write({"second/deep.h": '#if __has_include(<option.h>)\n#define CALL new\n#endif\n'})
        self.index()
        self.write({"first/option.h": ""})
        self.assert_only_a_is_parsed()

    def test_the_includers_of_a_link_that_points_elsewhere(self):
        link = self.root / "second/deep.h"
        link.rename(self.root / "old.h")
        link.symlink_to("../old.h")
        self.index()
        self.write({"new.h": "#define CALL new\n"})
        link.unlink()
        link.symlink_to("../new.h")
        self.assert_only_a_is_parsed()

    def test_units_whose_flags_changed_in_a_way_that_matters(self):
        self.write_database(["a.c", "b.c"], self.flags + ["-g", "-Wall"])
        self.assertEqual(self.index().parsed, 0)
        self.write_database(["a.c", "b.c"], self.flags + ["-DNEW"])
        self.assertEqual(self.index().parsed, 2)

    def test_a_unit_that_left_takes_its_facts_along(self):
        self.write_database(["b.c"], self.flags)
        self.assertEqual(self.index().parsed, 0)
        self.assertEqual(self.query("SELECT name, file, line FROM functions"), [("b", "b.c", 1)])

    def test_nothing_in_another_checkout_folder(self):
        self.root = shutil.move(self.root, self.scratch / "elsewhere")
        self.write_database(["a.c", "b.c"], [f"-I{self.root}/first", f"-I{self.root}/second"])
        self.assertEqual(self.index().parsed, 0)


class WhatWasLookedFor(IndexTest):
    """Each test changes what the preprocessor finds, and edits no file that it has included."""

    OLD, NEW = "#define CALL old\n", "#define CALL new\n"

    def start(self, directives, files=None, flags=""):
        self.write({"a.c": f"{directives}\nvoid old(void), new(void);\n#ifndef CALL\n{self.OLD}#endif\n"
                           "void a(void) { CALL(); }\n", **(files or {})})
        self.write_commands({"a.c": f"cc {flags}"})
        self.index(status=None)
        self.assertEqual(self.calls(), {("a", "old")})
        self.assertEqual(self.index(status=None).parsed, 0)

    def link(self, name, target):
        (self.root / name).unlink(missing_ok=True)
        (self.root / name).symlink_to(target)

    def assert_noticed(self, files=None):
        self.write(files or {})
        self.assertEqual(self.index().parsed, 1)
        self.assertEqual(self.calls(), {("a", "new")})
        self.assertEqual(self.index().parsed, 0)

    def test_a_header_that_a_macro_names(self):
        self.start('#define NAME "x.h"\n#include NAME', {"second/x.h": self.OLD}, "-Ifirst -Isecond")
        self.assert_noticed({"first/x.h": self.NEW})

    def test_a_header_that_is_tested_for_through_a_macro(self):
        self.start(f'#define NAME "x.h"\n#if __has_include(NAME)\n{self.NEW}#endif')
        self.assert_noticed({"x.h": ""})

    def test_a_header_that_was_only_tested_for_and_is_gone(self):
        self.start(f'#if !__has_include("x.h")\n{self.NEW}#endif', {"x.h": ""})
        (self.root / "x.h").unlink()
        self.assert_noticed()

    def test_a_forced_header(self):
        self.start("", {"second/x.h": self.OLD, "first/other.h": ""}, "-Ifirst -Isecond -include x.h")
        self.assert_noticed({"first/x.h": self.NEW})

    def test_a_header_of_macros(self):
        self.start("", {"second/x.h": self.OLD}, "-Ifirst -Isecond -imacros x.h")
        self.assert_noticed({"first/x.h": self.NEW})

    def test_a_folder_that_is_searched_last_because_it_is_also_a_system_folder(self):
        self.start("#include <x.h>", {"vendor/x.h": self.OLD}, "-Ivendor -Ilocal -isystem vendor")
        self.assert_noticed({"local/x.h": self.NEW})

    def test_the_next_header_of_a_name(self):
        self.start("#include <x.h>", {"a/x.h": "#include_next <x.h>\n", "c/x.h": self.OLD}, "-Ia -Ib -Ic")
        self.assert_noticed({"b/x.h": self.NEW})

    def test_a_header_in_a_subfolder_that_did_not_exist(self):
        self.start("#include <sub/x.h>", {"a/other.h": "", "b/sub/x.h": self.OLD}, "-Ia -Ib")
        self.assert_noticed({"a/sub/x.h": self.NEW})

    def test_a_header_in_the_place_of_a_folder(self):
        self.start("#include <x>", {"a/x/other.h": "", "b/x": self.OLD}, "-Ia -Ib")
        shutil.rmtree(self.root / "a/x")
        self.assert_noticed({"a/x": self.NEW})

    def test_a_header_that_a_system_header_includes(self):
        self.start("#include <assert.h>", {"a/other.h": ""}, "-Ia")
        self.assert_noticed({"a/features.h": f"#pragma once\n#include_next <features.h>\n{self.NEW}"})

    def test_a_missing_header_in_a_folder_of_the_environment(self):
        for name in ("CPATH", "C_INCLUDE_PATH"):
            with self.subTest(name):
                self.env[name] = str(self.root / name)
                self.start(f"#include <{name}.h>")
                self.assert_noticed({f"{name}/{name}.h": self.NEW})

    def test_another_folder_in_the_environment(self):
        self.env["CPATH"] = str(self.root / "a")
        self.start("#include <x.h>", {"a/x.h": self.OLD, "b/x.h": self.NEW})
        self.env["CPATH"] = str(self.root / "b")
        self.assert_noticed()

    def test_a_missing_header_in_a_system_root(self):
        self.start("#include <x.h>", {"root/usr/include/other.h": ""}, f"--sysroot={self.root}/root")
        self.assert_noticed({"root/usr/include/x.h": self.NEW})

    def test_a_newer_compiler_in_a_system_root(self):
        def compiler(version, text):
            return {f"root/usr/lib/gcc/x86_64-linux-gnu/{version}/crtbegin.o": "",
                    f"root/usr/include/c++/{version}/x": text}
        self.start("#define new new_\n#include <x>", compiler(11, self.OLD),
                   f"-x c++ --target=x86_64-linux-gnu --sysroot={self.root}/root")
        self.write(compiler(12, self.NEW))
        self.assertEqual(self.index().parsed, 1)
        self.assertEqual(self.calls(), {("a", "new_")})

    def test_the_second_of_two_links_to_a_header(self):
        self.link("x.h", "old.h")
        self.link("y.h", "old.h")
        self.start('#include "x.h"\n#include "y.h"', {"old.h": "#pragma once\n", "new.h": self.NEW})
        self.link("y.h", "new.h")
        self.assert_noticed()

    def test_a_link_to_a_folder_that_is_left_by_two_dots(self):
        self.link("link", "a/sub")
        self.start('#include "link/../x.h"', {"a/sub/y.h": "", "b/sub/y.h": "", "a/x.h": self.OLD, "b/x.h": self.NEW})
        self.link("link", "b/sub")
        self.assert_noticed()

    def test_a_link_that_led_nowhere(self):
        self.link("x.h", "generated.h")
        self.start('#include "x.h"', {"a/x.h": self.OLD}, "-Ia")
        self.assert_noticed({"generated.h": self.NEW})

    def test_a_header_that_becomes_a_link_to_its_copy(self):
        once = f"#pragma once\n#ifdef SEEN\n{self.OLD}#endif\n#define SEEN\n"
        self.start(f'#include "x.h"\n#include "y.h"\n#ifndef CALL\n{self.NEW}#endif', {"x.h": once, "y.h": once})
        self.link("y.h", "x.h")
        self.assert_noticed()

    def test_an_embedded_file(self):
        self.start('const char data[] = {\n#embed "data"\n};\n_Static_assert(sizeof data == 1, "long");', {"data": "1"})
        self.write({"data": "12"})
        self.index(status=None)
        self.assertIn("long", self.problems()["a.c"])

    def test_nothing_for_a_file_that_nobody_looked_for(self):
        self.start('// #include "y.h"\n#include <x.h>', {"a/x.h": self.OLD}, "-Ia -Ib")
        self.write({"y.h": self.NEW, "a/y.h": self.NEW, "b.h": self.NEW})
        self.assertEqual(self.index().parsed, 0)


class RandomProject(IndexTest):
    """C++ units round two headers, one heavy enough to be precompiled, that lock, exit and call each other."""

    NAMES = 8

    def statement(self):
        call = f"f{self.random.randrange(self.NAMES)}();"
        lock = f"&locks{self.random.randrange(2)}"
        return self.random.choice([call, call, "helper();", "if (failed()) exit(1);", "if (failed()) FAIL();",
                                   f"pthread_mutex_lock({lock}); {call} pthread_mutex_unlock({lock});",
                                   f"pthread_mutex_lock({lock}); helper(); pthread_mutex_unlock({lock});",
                                   f"atexit(f{self.random.randrange(self.NAMES)});"])

    def write_unit(self, number):
        body = "\n".join(self.statement() for _ in range(3))
        self.write({self.units[number]: f'#include "base.h"\n#include <helper.h>\nvoid f{number}()\n{{\n{body}\n}}\n'})

    def write_helper(self, folder):
        body = self.statement().replace("helper();", "")
        self.write({f"{folder}/helper.h":
                    f'#pragma once\n#include "../base.h"\ninline void helper()\n{{\n{body}\n}}\n'})

    def write_base(self):
        declarations = "".join(f"void f{i}();\n" for i in range(self.NAMES))
        self.write({"base.h": "#pragma once\n#include <pthread.h>\n#include <stdlib.h>\nbool failed();\n"
                              f"extern pthread_mutex_t locks0, locks1;\n{declarations}"
                              f"#define FAIL() {self.random.choice(['exit(2)', 'abort()', '(void)0'])}\n"
                              f"/*{' ' * 400000}*/\n"})

    def write_commands_for_units(self):
        self.write_database(self.units.values(), [f"-I{self.root}/first", f"-I{self.root}/second"])

    def setUp(self):
        super().setUp()
        self.random = random.Random(SEED)
        self.units = {number: f"unit{number}.cc" for number in range(self.NAMES - 2)}
        self.write_base()
        self.write_helper("second")
        for number in self.units:
            self.write_unit(number)
        self.write_commands_for_units()

    def change(self, step):
        number = self.random.randrange(self.NAMES)
        kind = self.random.choice(["edit", "edit", "delete", "rename", "header", "base", "hide"])
        if kind == "header":
            self.write_helper("second")
        elif kind == "base":
            self.write_base()
        elif kind == "hide" and (self.root / "first").exists():
            shutil.rmtree(self.root / "first")
        elif kind == "hide":
            self.write_helper("first")
        elif kind == "delete" and number in self.units and len(self.units) > 3:
            (self.root / self.units.pop(number)).unlink()
        elif kind == "rename" and number in self.units:
            (self.root / self.units[number]).rename(self.root / f"renamed{step}.cc")
            self.units[number] = f"renamed{step}.cc"
        else:
            self.units.setdefault(number, f"added{step}.cc")
            self.write_unit(number)
        self.write_commands_for_units()

    def test_after_each_change_it_finds_what_a_cold_run_finds(self):
        self.assertEqual(self.index().with_pch, len(self.units))
        seen = set()
        for step in range(STEPS):
            self.change(step)
            cold = self.report("--db", f"cold{step}.db", "--no-pch")
            self.assertEqual(self.report(), cold, f"step {step} of seed {SEED}")
            self.assertEqual(self.calls(), self.calls(f"cold{step}.db"))
            seen.add(json.dumps(json.loads(cold)["findings"]))
        self.assertGreater(len(seen), 2)

    def test_merged_shards_find_what_one_run_finds(self):
        parsed = [self.index("--shard", f"{k}/2", "--db", f"shard{k}.db").parsed for k in (1, 2)]
        self.assertEqual(sum(parsed), len(self.units))
        self.assertGreater(min(parsed), 0)
        self.exitlint("merge", "shard2.db", "shard1.db")
        self.assertEqual(self.index().parsed, 0)
        self.assertEqual(self.report(), self.report("--db", "whole.db"))


class Shards(IndexTest):
    def setUp(self):
        super().setUp()
        self.project({**DEADLOCK, "common.h": ""}, ["-include", f"{self.root}/common.h"])
        self.names = [f"{k}.db" for k in range(1, 5)]
        for k in range(1, 5):
            self.index("--shard", f"{k}/4", "--db", f"{k}.db")

    def assert_refused(self, names, cause):
        self.assertIn(cause, self.exitlint("merge", *names, status=2).stderr)

    def test_a_finding_across_shards_some_of_them_empty(self):
        sizes = sorted(self.query("SELECT count(*) FROM units", name)[0][0] for name in self.names)
        self.assertEqual(sizes, [0, 0, 1, 1])
        self.exitlint("merge", *self.names)
        self.assertEqual(self.index().parsed, 0)
        self.assertEqual(self.findings(), DEADLOCK_FINDINGS)

    def test_a_wrong_set_is_an_error_that_changes_nothing(self):
        self.index()
        self.assert_refused(["1.db", "2.db", "4.db"], "shard 3/4 is missing")
        self.assert_refused([*self.names, "2.db"], "shard 2/4 is given twice")
        self.assert_refused([*self.names, "--db", "1.db"], "both a shard and")
        self.assert_refused([".exitlint/facts.db", "--db", "other.db"], "is not a shard")
        self.index("--shard", "1/2", "--db", "half.db")
        self.assert_refused([*self.names, "half.db"], "one of 2 shards")
        self.assertEqual(self.index().parsed, 0)

    def test_shards_of_different_commits_are_an_error(self):
        holder = next(k for k in range(1, 5) if self.query("SELECT 1 FROM units", f"{k}.db"))
        self.write({"common.h": "/* changed */\n"})
        self.index("--shard", f"{holder}/4", "--db", f"{holder}.db")
        self.assert_refused(self.names, "different contents of common.h")
        self.write_database(["pool.c"])
        self.index("--shard", "4/4", "--db", "4.db")
        self.assert_refused(self.names, "different compile databases")

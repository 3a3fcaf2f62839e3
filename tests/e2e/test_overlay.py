"""A tree that git holds is parsed as its checkout would be, whatever the disk has, and never from stale facts."""
import json
import shutil

from gating import SOURCES, GateTest, deadlock
from indexing import IndexTest

EXITS = "#define FAIL() exit(1)\n"
RETURNS = "#define FAIL() (void)0\n"
NO_TIME = ("--time-budget", "0.000001")
# The planner goes by size, so a comment makes a header worth precompiling.
WEIGHT = f"/*{' ' * 400000}*/\n"


class OverlayTest(GateTest):
    index, query, write_lines = IndexTest.index, IndexTest.query, IndexTest.write_lines

    def link(self, name, target):
        (self.root / name).unlink(missing_ok=True)
        (self.root / name).symlink_to(target)

    def assert_staged(self, status):
        """What is staged parses in full, and has a new deadlock (1) or none (0)."""
        report = self.report("--staged", status=status)
        self.assertEqual([finding["rule"] for finding in report["findings"]], ["exit-deadlock"] * status)
        self.assertTrue(report["summary"]["complete"], report["summary"])


class StagedFiles(OverlayTest):
    def use_macro(self, directives, files, flags=()):
        """Commits a step() that calls FAIL(), which the directives define."""
        self.edit("step.c", "\nvoid step", f"{directives}\nvoid step")
        self.edit("step.c", "total += n;", "if (n > 3) FAIL();")
        self.write(files)
        self.write_database(SOURCES, flags)
        self.save()

    def test_a_source_in_a_folder_that_the_disk_lacks(self):
        self.save()
        self.write({"plugin/extra.c": '#include "../app.h"\n' + deadlock("extra")})
        self.git("add", "-A")
        shutil.rmtree(self.root / "plugin")
        self.assertIn("plugin/extra.c:5", self.try_commit(1))

    def test_a_command_that_runs_in_such_a_folder_and_takes_its_flags_from_there(self):
        self.save()
        self.write({"plugin/extra.c": "#include <own.h>\n" + deadlock("NAME"), "plugin/flags": "-Iinc -include name.h",
                    "plugin/name.h": "#define NAME extra\n", "plugin/inc/own.h": '#include "../../app.h"\n'})
        entries = json.loads((self.root / "build/compile_commands.json").read_text())
        entries.append({"directory": str(self.root / "plugin"), "file": "extra.c",
                        "command": "cc @flags -c extra.c -o ../build/CMakeFiles/app.dir/extra.o"})
        self.write({"build/compile_commands.json": json.dumps(entries)})
        self.git("add", "-A")
        shutil.rmtree(self.root / "plugin")
        self.assert_staged(1)

    def test_a_removed_header_no_longer_shadows_another(self):
        self.use_macro("#include <fail.h>", {"first/fail.h": RETURNS, "second/fail.h": EXITS},
                       ["-I../first", "-I../second"])
        self.git("rm", "-q", "--cached", "first/fail.h")
        self.assert_staged(1)

    def test_a_removed_header_fails_has_include(self):
        self.use_macro(f'#if __has_include("soft.h")\n{RETURNS}#else\n{EXITS}#endif', {"soft.h": ""})
        self.git("rm", "-q", "--cached", "soft.h")
        self.assert_staged(1)

    def test_an_empty_header_passes_has_include(self):
        self.use_macro(f'#if __has_include("hard.h")\n#include "hard.h"\n{EXITS}#else\n{RETURNS}#endif', {})
        self.write({"hard.h": ""})
        self.git("add", "-A")
        (self.root / "hard.h").unlink()
        self.assert_staged(1)

    def test_a_link_that_is_staged_with_another_target(self):
        self.link("fail.h", "soft.h")
        self.use_macro('#include "fail.h"', {"soft.h": RETURNS, "hard.h": EXITS})
        self.link("fail.h", "hard.h")
        self.git("add", "-A")
        self.link("fail.h", "soft.h")
        self.assert_staged(1)

    def test_a_source_that_is_such_a_link(self):
        shutil.copy(self.root / "step.c", self.root / "hard.inc")
        self.make_step_exit("hard.inc")
        for name, copy in (("step.c", "soft/step.c"), ("hard.inc", "hard/step.c")):
            (self.root / copy).parent.mkdir()
            (self.root / name).rename(self.root / copy)
        self.link("step.c", "soft/step.c")
        self.save()
        self.link("step.c", "hard/step.c")
        self.git("add", "-A")
        self.link("step.c", "soft/step.c")
        self.assert_staged(1)

    def test_a_file_where_the_disk_has_a_folder_and_the_reverse(self):
        self.use_macro('#include "fail.h"', {"fail.h": RETURNS})
        self.write({"fail.h": '#include "one"\n', "one": '#include "two/exits.h"\n', "two/exits.h": EXITS})
        self.git("add", "-A")
        (self.root / "one").unlink()
        shutil.rmtree(self.root / "two")
        self.write({"one/other.h": "", "two": ""})
        self.assert_staged(1)

    def test_a_toolchain_that_clang_finds_by_listing_a_staged_folder(self):
        machine = self.run_program("cc", "-dumpmachine").stdout.strip()
        files = {f"gcc/lib/gcc/{machine}/{version}/crtbegin.o": "" for version in (8, 9)}
        self.write({**files, "gcc/include/c++/8/fail": RETURNS, "gcc/include/c++/9/fail": EXITS})
        shutil.move(self.root / f"gcc/lib/gcc/{machine}/9", self.scratch / "9")
        self.write({"lone.cc": "#include <fail>\nextern \"C\" void exit(int);\nvoid lone() { FAIL(); }\n"})
        self.write_lines("clang++ --gcc-toolchain=gcc -c lone.cc")
        shutil.rmtree(self.root / "build")
        self.save()
        self.write(files)
        self.git("add", "-A")
        shutil.rmtree(self.root / f"gcc/lib/gcc/{machine}/9")
        self.exitlint("check", "--staged")
        self.assertIn(("exit",), self.query("SELECT callee FROM calls"))

    def test_a_precompiled_header_of_staged_text_serves_the_same_text_on_disk(self):
        users = {f"user{i}.cc": f'#include "all.h"\n#include "sub/../all.h"\nvoid user{i}() {{ fail(); }}\n'
                 for i in range(4)}
        header = f'#pragma once\n{WEIGHT}extern "C" {{\n#include "app.h"\n}}\ninline void fail() {{}}\n'
        self.write({**users, "all.h": header, "sub/keep.h": ""})
        self.write_database([*SOURCES, *users])
        self.save()
        self.append("all.h", deadlock("extra").replace("void", "inline void"))
        self.edit("all.h", "inline void fail() {}", "inline void extra(int);\nint level();\n"
                                                    "inline void fail() { extra(level()); }")
        self.git("add", "-A")
        self.write({"all.h": "#error a draft\n"})
        self.exitlint("check", "--staged", "--strict", "--time-budget", "0", status=1)
        self.assertEqual(self.query("SELECT count(*) FROM units WHERE header AND cause IS NULL"), [(len(users),)])
        self.git("checkout", "--", ".")
        self.append("user0.cc", "int more;\n")
        self.assertEqual(self.index(), (1, 1, 0))


class Borrowers(OverlayTest):
    CXX = 'extern "C" {\n#include "app.h"\n}\n'

    def test_the_first_cxx_source_of_a_c_project(self):
        self.write_database(SOURCES, ["-x", "c", "-std=gnu99", "-ansi", "-fgnu89-inline", "-DLIMIT=5"])
        self.save()
        self.write({"extra.cpp": f"#include <vector>\n{self.CXX}auto limit = LIMIT;\n{deadlock('extra')}"})
        self.git("add", "-A")
        self.assert_staged(1)

    def test_the_first_c_source_of_a_cxx_project(self):
        self.write({"first.hpp": "namespace first {}\n"})
        self.write_lines(*(f"c++ -std=c++17 -fno-rtti -fcoroutines -stdlib=libstdc++ -include first.hpp -c {name}pp"
                           for name in SOURCES))
        shutil.rmtree(self.root / "build")
        for name in SOURCES:
            (self.root / name).rename(self.root / f"{name}pp")
        self.save()
        self.write({"extra.c": '#include "app.h"\nint class;\n' + deadlock("extra")})
        self.git("add", "-A")
        self.assert_staged(1)

    def test_a_command_that_only_precompiles_lends_nothing(self):
        self.write({"extra_pch.c": ""})
        self.write_lines(*(f"cc -c {name}" for name in SOURCES), "cc -x c-header -c extra_pch.c")
        shutil.rmtree(self.root / "build")
        self.save()
        self.write({"extra.c": '#include "app.h"\n' + deadlock("extra")})
        self.git("add", "-A")
        self.assert_staged(1)

    def test_a_renamed_source_keeps_its_own_flags(self):
        self.write_lines("cc -c main.c", "cc -c work.c", "cc -DOWN -c step.c")
        shutil.rmtree(self.root / "build")
        self.append("step.c", "#ifndef OWN\n#error the flags of another\n#endif\n")
        self.save()
        self.git("mv", "step.c", "work2.c")
        self.assert_staged(0)


class EarlierTrees(OverlayTest):
    """The findings of an earlier tree stand for the base only if all that they rest on is the same."""

    def assert_old_finding_is_quiet(self):
        self.save()
        self.append("step.c", "int more;\n")
        self.git("add", "-A")
        self.assert_staged(0)

    def test_a_source_that_the_earlier_tree_lacked(self):
        self.save()
        self.write({"extra.c": '#include "app.h"\n' + deadlock("extra")})
        self.write_database([*SOURCES, "extra.c"])
        self.git("add", "-A")
        self.assert_staged(1)
        self.append("extra.c", "\n")
        self.assert_old_finding_is_quiet()

    def test_a_response_file(self):
        self.append("work.c", f"#ifdef MORE{deadlock('extra')}#endif\n")
        self.write({"flags": "-DLESS"})
        self.write_database(SOURCES, ["@../flags"])
        self.save()
        self.exitlint("check")
        self.write({"flags": "-DMORE"})
        self.assert_old_finding_is_quiet()


class StaleFacts(OverlayTest):
    def test_a_mended_source_that_there_is_no_time_for_blocks_no_commit(self):
        self.save()
        self.make_step_exit()
        self.assert_gate(1)
        self.edit("step.c", "exit(1);", "return;")
        self.git("add", "-A")
        self.exitlint("hook", "install", *NO_TIME)
        self.assertIn("time budget", self.try_commit(0))

    def test_an_unchecked_unit_is_in_no_finding_or_view_until_its_text_is_back(self):
        self.make_step_exit()
        self.exitlint("check", status=1)
        calls = sorted(self.query("SELECT * FROM calls"))
        self.edit("step.c", "exit(1);", "return;")
        report = self.report(*NO_TIME, status=0)
        self.assertEqual((report["findings"], report["summary"]["units"]["unchecked"]), ([], 1))
        self.assertEqual(sorted(self.query("SELECT * FROM calls")), [call for call in calls if call[0] != "step"])
        self.assertEqual(self.query("SELECT * FROM functions WHERE name = 'step'"), [])
        self.edit("step.c", "return;", "exit(1);")
        self.assertEqual(self.index().parsed, 0)
        self.assertEqual(sorted(self.query("SELECT * FROM calls")), calls)
        self.exitlint("check", status=1)

    def test_every_unit_can_be_unchecked(self):
        self.make_step_exit()
        self.exitlint("check", status=1)
        self.append("app.h", "int more(void);\n")
        self.assertEqual(self.report(*NO_TIME, status=0)["summary"]["units"]["unchecked"], len(SOURCES))

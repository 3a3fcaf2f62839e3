"""Builds as they come: the tools that write compile databases, the flags in them, and the sources."""
import json
import shutil
import unittest
from pathlib import Path

from indexing import DEADLOCK_FINDINGS, IndexTest
from support import DEADLOCK, EXITING_LOG, POOL

CMAKE_LISTS = """\
cmake_minimum_required(VERSION 3.16)
project(app C)
add_executable(app pool.c log.c)
"""
CALLER = "void callee(void);\nvoid caller(void) { callee(); }\n"
CONFIGURED_LOG = '#include "config.h"\n' + EXITING_LOG.replace("exit(1)", "DIE")
FATAL, HARMLESS = "#define DIE exit(1)\n", "#define DIE\n"


def needs(program):
    return unittest.skipUnless(shutil.which(program), f"{program} is not installed")


class BuildTools(IndexTest):
    def configure(self, *words, more=""):
        self.write({**DEADLOCK, "CMakeLists.txt": CMAKE_LISTS + more})
        self.run_program("cmake", "-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                         "-DCMAKE_C_COMPILER_WORKS=ON", *words)

    def assert_found_in(self, target):
        self.assertEqual(self.findings("--strict"), DEADLOCK_FINDINGS)
        self.assertEqual(self.query("SELECT DISTINCT target FROM units"), [(target,)])

    def test_cmake_with_make(self):
        self.configure("-G", "Unix Makefiles")
        self.assert_found_in("app")

    def test_cmake_with_ninja_as_a_unity_build(self):
        self.configure("-G", "Ninja", "-DCMAKE_UNITY_BUILD=ON")
        self.assert_found_in("app")
        self.assertEqual(self.query("SELECT count(*) FROM units"), [(1,)])

    def test_cmake_with_its_own_precompiled_header(self):
        self.configure("-G", "Ninja", more="target_precompile_headers(app PRIVATE <stdlib.h>)\n")
        self.run_program("cmake", "--build", "build")
        self.assert_found_in("app")
        self.assertEqual(self.query("SELECT count(*) FROM units"), [(2,)])

    @needs("clang")
    def test_cmake_with_a_header_that_another_clang_precompiled(self):
        self.configure("-G", "Ninja", "-DCMAKE_C_COMPILER=clang",
                       more="target_precompile_headers(app PRIVATE <stdlib.h>)\n")
        self.assert_found_in("app")
        self.run_program("cmake", "--build", "build")
        shutil.rmtree(self.root / ".exitlint")
        self.assert_found_in("app")

    @needs("meson")
    def test_meson(self):
        self.write({**DEADLOCK, "meson.build": "project('app', 'c')\nexecutable('app', 'pool.c', 'log.c')\n"})
        self.run_program("meson", "setup", "builddir")
        self.assert_found_in("app")

    @needs("bear")
    def test_bear(self):
        self.write({**DEADLOCK, "Makefile": b"app: pool.o log.o\n\t$(CC) -pthread -o $@ $^\n"})
        self.run_program("bear", "--", "make")
        self.assert_found_in(None)

    def test_absolute_paths_with_arguments_and_output(self):
        self.write(DEADLOCK)
        entries = [{"arguments": ["/usr/bin/cc", "-c", "-o", f"{stem}.o", f"{stem}.c"], "directory": str(self.root),
                    "file": f"{self.root}/{stem}.c", "output": f"{self.root}/{stem}.o"} for stem in ("pool", "log")]
        self.write({"compile_commands.json": json.dumps(entries, indent=2)})
        self.assert_found_in(None)

    def test_compile_flags(self):
        self.write({**DEADLOCK, "log.c": EXITING_LOG.replace("exit(1)", "DIE"), "compile_flags.txt": "-DDIE=exit(1)\n"})
        self.assert_found_in(None)

    def test_several_flags_on_a_line_of_compile_flags(self):
        self.write({**DEADLOCK, "log.c": CONFIGURED_LOG, "my dir/config.h": "#define DIE exit(CODE)\n"})
        for text in ("-Wall -DCODE=1\n-I my dir", "-std=gnu11 -I 'my dir' -D CODE=1", "-Imy dir\n-DCODE=2 - 1"):
            with self.subTest(text):
                self.write({"compile_flags.txt": text})
                self.assert_found_in(None)

    def test_cmake_with_several_configurations(self):
        self.configure("-G", "Ninja Multi-Config")
        for test in ("ifdef", "ifndef"):
            self.write({"log.c": EXITING_LOG.replace("    exit(1);", f"#{test} NDEBUG\n    exit(1);\n#endif")})
            self.assert_found_in("app")


class Copies(IndexTest):
    """The project in `root` is clean, and its copy has the deadlock."""

    def copy(self):
        self.write({"pool.c": POOL, "log.c": CONFIGURED_LOG, "include/config.h": HARMLESS})
        self.write_database(["pool.c", "log.c"], [f"-I{self.root}/include"])
        self.assertEqual(self.findings("--strict"), [])
        copy = self.scratch / "copy"
        shutil.copytree(self.root, copy, symlinks=True)
        (copy / "include/config.h").write_text(FATAL)
        return copy

    def test_a_copy_analyses_its_own_files(self):
        copy = self.copy()
        self.assertEqual(self.findings("--strict", cwd=copy), DEADLOCK_FINDINGS)
        self.assertIn(f"written for {self.root}", self.exitlint("check", cwd=copy, status=1).stderr)
        self.assertEqual(self.findings("--strict"), [])

    def test_the_original_may_be_gone(self):
        copy = self.copy()
        shutil.rmtree(self.root)
        self.assertEqual(self.findings("--strict", cwd=copy), DEADLOCK_FINDINGS)

    def test_a_copy_within_the_original(self):
        copy = self.copy().rename(self.root / "trial")
        self.assertEqual(self.findings("--strict", cwd=copy), DEADLOCK_FINDINGS)

    def test_a_copy_whose_database_is_a_link_to_the_originals(self):
        (self.root / "compile_commands.json").symlink_to(self.root / "build/compile_commands.json")
        copy = self.copy()
        shutil.rmtree(copy / "build")
        self.assertEqual(self.findings("--strict", cwd=copy), DEADLOCK_FINDINGS)

    def test_a_database_that_is_kept_elsewhere_is_no_copy(self):
        copy = self.copy()
        (copy / "build").rename(copy / "databases")
        self.assertEqual(self.findings("--strict", "-p", copy / "databases"), [])


class Paths(IndexTest):
    def test_relative_folders_links_spaces_and_other_alphabets(self):
        self.write({"my sourcés/pool.c": '#include "日本.h"\n' + POOL, "my sourcés/log.c": EXITING_LOG,
                    "my include/日本.h": ""})
        (self.scratch / "link").symlink_to(self.root)
        entries = [{"directory": f"{self.scratch}/link/build" if name == "pool" else ".",
                    "file": f"../my sourcés/{name}.c", "command": f'cc -I"../my include" -c "../my sourcés/{name}.c"'}
                   for name in ("pool", "log")]
        self.write({"build/compile_commands.json": json.dumps(entries, ensure_ascii=False)})
        self.assertEqual(self.findings("--strict"), [("exit-deadlock", "my%20sourc%C3%A9s/pool.c", 15)])
        self.assertEqual(self.index(cwd=self.scratch / "link").parsed, 0)

    def test_a_linked_source_includes_what_lies_beside_the_link(self):
        self.write({"pool.c": POOL, "common/log.c": CONFIGURED_LOG, "common/config.h": HARMLESS,
                    "server/config.h": FATAL, "client/config.h": HARMLESS})
        for folder in ("server", "client"):
            (self.root / folder / "log.c").symlink_to("../common/log.c")
        for folders, found in ((["client"], []), (["server"], DEADLOCK_FINDINGS), (["common"], []),
                               (["client", "server"], DEADLOCK_FINDINGS)):
            self.write_commands({"pool.c": "cc", **{f"{folder}/log.c": "cc" for folder in folders}})
            self.assertEqual(self.findings("--strict"), found, folders)

    def test_headers_that_the_environment_or_a_prefix_leads_to(self):
        self.write({"pool.c": POOL, "log.c": CONFIGURED_LOG, "a/fatal/config.h": FATAL, "harmless/config.h": HARMLESS})
        for command, variables in (("cc", {"CPATH": "none:a/fatal"}), ("cc", {"C_INCLUDE_PATH": "a/fatal"}),
                                   ("cc -Ia/fatal", {"CPATH": "harmless"}),
                                   ("env CPATH=a/fatal cc", {"CPATH": f"{self.root}/harmless"}),
                                   ("C_INCLUDE_PATH=a/fatal ccache cc", {}),
                                   ("cc -iprefix a/ -iwithprefix fatal", {}),
                                   ("cc -isystem harmless -iprefix a/f -iwithprefixbefore atal", {})):
            with self.subTest(command, **variables):
                self.write_commands({"pool.c": "cc", "log.c": command})
                self.assertEqual(self.findings("--strict", env={**self.env, **variables}), DEADLOCK_FINDINGS)

    def test_a_command_may_unset_a_search_path(self):
        self.write({"log.c": CONFIGURED_LOG, "fatal/config.h": FATAL})
        self.write_commands({"log.c": "env -u CPATH cc"})
        self.index(env={**self.env, "CPATH": f"{self.root}/fatal"})
        self.assertIn("'config.h' file not found", self.problems()["log.c"])

    def test_a_database_as_windows_tools_save_it(self):
        self.project(DEADLOCK, ["-DNAME=café"])
        text = json.dumps(json.loads((self.root / "build/compile_commands.json").read_text()), indent="\t",
                          ensure_ascii=False).replace("\n", "\r\n")
        for encoding in ("utf-8-sig", "utf-16", "latin-1"):
            with self.subTest(encoding):
                self.write({"build/compile_commands.json": text.encode(encoding)})
                self.assertEqual(self.findings("--strict"), DEADLOCK_FINDINGS)

    def test_sources_as_editors_save_them(self):
        self.project(DEADLOCK)
        forms = {"bom": POOL.encode("utf-8-sig"), "crlf": POOL.replace("\n", "\r\n").encode(),
                 "latin-1": ("/* café */" + POOL.replace("memory", "mémoire")).encode("latin-1"),
                 "tabs": POOL.replace("    ", "\t").encode(), "long": f"/*{'x' * 1000000}*/{POOL}".encode()}
        for name, content in forms.items():
            with self.subTest(name):
                self.write({"pool.c": content})
                self.assertEqual(self.findings("--strict"), DEADLOCK_FINDINGS)
        self.write({"pool.c": POOL.encode("utf-16")})
        self.assertIn("UTF-16", self.exitlint("check", "--strict", status=2).stderr)


class Flags(IndexTest):
    def assert_understood(self, cases):
        """Each case is a file's name, its command and its text, in which `caller` calls `callee`."""
        self.write({name: text.replace("caller", f"caller{i}") for i, (name, _, text) in enumerate(cases)})
        self.write_commands({name: command for name, command, _ in cases})
        self.index()
        self.assertEqual(self.problems(), {})
        self.assertLessEqual({(f"caller{i}", "callee") for i in range(len(cases))}, self.calls())

    def test_flags_of_other_tools(self):
        self.write({"flags.rsp": "-DNEEDED"})
        commands = ["ccache gcc", "sccache cc", "distcc gcc", "gcc -fconserve-stack -mindirect-branch=thunk",
                    "gcc -Wall -Wextra -Werror -pedantic-errors", "gcc -march=future9 -mavx2 -DAVX",
                    "gcc -mfpmath=both", "gcc -std=gnu47", "gcc -save-temps", "made-up-os-gcc", "gcc -fopenmp"]
        text = ("#if !defined NEEDED || (defined AVX && defined __x86_64__ && !defined __AVX2__)\n#error\n#endif\n"
                "void callee(void);\nvoid caller(int unused) {\n#pragma omp parallel\ncallee(); }\n")
        self.assert_understood([(f"{i}.c", f"{command} @flags.rsp", text) for i, command in enumerate(commands)])

    def test_a_cross_compiler_and_a_sysroot(self):
        self.write({"board/usr/include/board.h": "#ifdef __aarch64__\nvoid callee(void);\n#else\n#error\n#endif\n"})
        text = "#include <board.h>\nvoid caller(void) { callee(); }\n"
        self.assert_understood([("a.c", "aarch64-linux-gnu-gcc --sysroot=board", text),
                                ("b.c", "clang -target aarch64-linux-gnu --sysroot board", text)])

    def test_every_standard(self):
        standards = "c89 c99 c11 c17 c23 c++98 c++03 c++11 c++14 c++17 c++20 c++23".split()
        self.assert_understood([(f"{name}.cc" if "+" in name else f"{name}.c", f"cc -std={name}", CALLER)
                                for name in standards])

    def test_the_oldest_and_the_newest_of_each_language(self):
        self.assert_understood([
            ("old.c", "gcc -std=c89", "#include <stdlib.h>\nint restrict, inline;\n"
                                      "caller(a, b) char *b; { callee(); }\n"),
            ("new.c", "gcc -std=c23", "#include <stdlib.h>\nvoid callee(...);\nconstexpr bool on = true;\n"
                                      "void caller([[maybe_unused]] typeof(1'0) n) { if (on) callee(nullptr); }\n"),
            ("old.cc", "g++ -std=c++98", "#include <memory>\nvoid callee();\nint constexpr, nullptr;\n"
                                         "void caller(std::auto_ptr<int>) throw(int) { callee(); }\n"),
            ("new.cc", "g++ -std=c++23", "#include <utility>\nvoid callee();\n"
                                         "struct S { int operator[](this S, int, int); };\n"
                                         "void caller(S s) { if consteval {} else { if (s[1, 2]) callee(); } }\n")])

    def test_old_code_that_a_new_clang_rejects(self):
        self.assert_understood([
            ("implicit.c", "gcc", "caller() { int *p = 1; long *q = p; callee(); return; }\n"),
            ("register.cc", "g++", "void callee();\nvoid caller() throw(int) { register int i; char c[] = {i}; "
                                   "callee(); }\n"),
            ("enum.cc", "g++", "enum E { A = 1 };\nconstexpr E bad = static_cast<E>(-1);\nvoid callee(E);\n"
                               "void caller() { callee(bad); }\n")])

    @needs("gcc")
    def test_code_sees_the_version_of_its_gcc(self):
        major, minor, patch = self.run_program("gcc", "-dumpfullversion").stdout.strip().split(".")
        text = (f"#include <features.h>\n#if __GNUC__ == {major} && __GNUC_MINOR__ == {minor} && "
                f"__GNUC_PATCHLEVEL__ == {patch} && __GNUC_PREREQ(5, 0)\n{CALLER}#endif\n")
        self.assert_understood([("a.c", "gcc", text), ("b.cc", "g++", text),
                                ("old.cc", "g++-7", f"#if __GNUC__ == 7 && __cplusplus == 201402\n{CALLER}#endif\n"),
                                ("clang.c", "clang", f"#if __GNUC__ == 4\n{CALLER}#endif\n")])

    @needs("gcc")
    def test_the_systems_headers_parse_for_any_gcc(self):
        headers = "complex.h error.h limits.h math.h omp.h stdatomic.h stdint.h stdlib.h unwind.h wchar.h".split()
        text = "".join(f"#include <{name}>\n" for name in headers) + CALLER + (
            "_Float128 wide; _Float32 narrow; omp_lock_t lock;\n"
            'int test(double x) { error(0, 0, "%f", x); return iseqsig(x, 1.0) + issignaling(x); }\n')
        atomics = "atomic_int count;\nint counted(void) { return atomic_load(&count); }\n"
        self.assert_understood([("a.c", "gcc -O2 -D_GNU_SOURCE", text + atomics),
                                ("b.c", "gcc-40 -O2 -D_GNU_SOURCE", text + atomics),
                                ("c.cc", "g++ -O2", text), ("d.cc", "g++-40 -O2", text)])

    @unittest.skipUnless(Path("/usr/include/boost/mpl").exists(), "Boost is not installed")
    def test_boosts_enums_out_of_range(self):
        text = "#include <boost/numeric/conversion/cast.hpp>\nint f(long n) { return boost::numeric_cast<int>(n); }\n"
        self.assert_understood([("a.cc", "c++", text + CALLER)])

    def test_both_standard_libraries(self):
        text = "#include <utility>\n#ifndef {}\n#error\n#endif\n" + CALLER.replace("{", "{{").replace("}", "}}")
        self.assert_understood([("gnu.cc", "c++", text.format("__GLIBCXX__")),
                                ("llvm.cc", "clang++ -stdlib=libc++", text.format("_LIBCPP_VERSION"))])

    def test_the_host_side_of_cuda_and_hip(self):
        text = ("void callee();\n__global__ void kernel(int *p) { p[threadIdx.x] = 1; }\n"
                "void caller(int *p) { kernel<<<1, dim3(2, 2)>>>(p); callee(); }\n")
        hip = "#if __has_include(<hip/hip_runtime.h>)\n#include <hip/hip_runtime.h>\n#endif\n" + text
        self.assert_understood([
            ("a.cu", "nvcc -forward-unknown-to-host-compiler -Xcompiler=-fPIC,-Wall -std=c++17 -x cu -rdc=true "
                     "--generate-code=arch=compute_80,code=[compute_80,sm_80] --expt-relaxed-constexpr", text),
            ("bare.cu", "clang++ -nogpuinc", text),
            ("b.cpp", "hipcc --offload-arch=gfx90a -fgpu-rdc", hip),
            ("c.hip", "clang++ -x hip --offload-arch=native", hip)])

    def test_a_deadlock_in_the_host_code_of_cuda_and_hip(self):
        pool = POOL + "__global__ void kernel() {}\nvoid launch() { kernel<<<1, 1>>>(); }\n"
        for name, command in (("pool.cu", "nvcc -arch=sm_80"), ("pool.hip", "hipcc -nogpuinc")):
            with self.subTest(name):
                self.write({name: pool, "log.cc": EXITING_LOG})
                self.write_commands({name: command, "log.cc": "c++"})
                self.assertEqual(self.findings("--strict"), [("exit-deadlock", name, 14)])

    def test_clang_cannot_run_a_program_of_a_named_toolkit(self):
        probes = [f"kit/bin/{name}-arch" for name in ("nvptx", "amdgpu", "offload")]
        self.write({"a.c": CALLER, "b.c": "", "kit/include/cuda.h": "#define CUDA_VERSION 12000\n", "kit/lib64/x": "",
                    "kit/nvvm/libdevice/libdevice.10.bc": "",
                    **dict.fromkeys(probes, f"#!/bin/sh\ntouch {self.root}/ran\necho sm_80\n")})
        for name in probes:
            (self.root / name).chmod(0o755)
        self.write_commands({"a.c": "clang --target=nvptx64-nvidia-cuda -march=native --cuda-path=kit",
                             "b.c": "clang --target=amdgcn-amd-amdhsa -mcpu=native --rocm-path=kit"})
        self.index(env={**self.env, "PATH": f"{self.root}/kit/bin:{self.env['PATH']}"})
        self.assertFalse((self.root / "ran").exists())
        self.assertIn(("caller", "callee"), self.calls())

    def test_a_run_writes_nothing_and_runs_nothing(self):
        self.write({"a.c": "#include <stddef.h>\n" + CALLER, "tools/gcc": f"#!/bin/sh\ntouch {self.root}/ran\n"})
        (self.root / "tools/gcc").chmod(0o755)
        self.write_commands({"a.c": "tools/gcc -o a.o -MD -MF a.d -Wp,-MMD,b.d -MJ a.json -save-temps -fmodules "
                                    "-fmodules-cache-path=cache -ftime-trace=t.json --serialize-diagnostics a.dia "
                                    "-fplugin=./p.so -Xclang -load -Xclang ./p.so -Btools -wrapper tools/gcc"})
        before = sorted(self.scratch.rglob("*"))
        self.exitlint("check", "--strict", "--db", "own.db")
        self.assertEqual(sorted(self.scratch.rglob("*")), sorted(before + [self.root / "own.db"]))


class Gaps(IndexTest):
    def test_what_is_not_analysed_is_named(self):
        self.write({"good.c": CALLER, "start.S": "", "solve.f90": "", "flags.c": "",
                    "early.c": '#include "generated.h"\nvoid early(void) { callee(); }\n'})
        self.write_commands({"good.c": "cc", "start.S": "cc", "solve.f90": "gfortran", "gone.c": "cc",
                             "early.c": "cc -Ibuild", "flags.c": "cc @gone.rsp"})
        self.index()
        problems = self.problems()
        self.assertEqual(problems.pop("start.S"), "skipped: assembly is not analysed")
        self.assertEqual(problems.pop("solve.f90"), "skipped: Fortran is not analysed")
        self.assertRegex(problems.pop("gone.c"), "^failed: .*stale")
        self.assertRegex(problems.pop("early.c"), "^incomplete: early.c:1: 'generated.h' file not found")
        self.assertRegex(problems.pop("flags.c"), "^incomplete: .*'gone.rsp' cannot be read")
        self.assertEqual(problems, {})
        self.assertIn(("early", "callee"), self.calls())
        summary = self.exitlint("check").stdout
        for part in ("2 skipped", "gone.c", "generated.h"):
            self.assertIn(part, summary)

        self.assertEqual(self.index().parsed, 0)
        self.write({"build/generated.h": ""})
        self.assertEqual(self.index().parsed, 1)
        self.assertNotIn("early.c", self.problems())

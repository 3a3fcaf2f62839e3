"""`cmake --install`, the .deb and the tarball, each used from a place of its own."""
import re
import shutil
import unittest

from links import broken_links
from support import DEADLOCK, IS_SANITIZED, TOOL, ProjectTest

BUILD = TOOL.parent
GLIBC = re.compile(r"(lib(c|m|dl|rt|pthread)\.so|/.*ld-linux|linux-vdso)")


@unittest.skipIf(IS_SANITIZED, "packages are made from the plain build")
class Install(ProjectTest):
    def package(self, generator, pattern):
        self.run_program("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", self.scratch)
        (package,) = self.scratch.glob(pattern)
        return package

    def assert_analyses_alone(self, prefix):
        for name in ("share/man/man1/exitlint.1", "share/bash-completion/completions/exitlint",
                     "share/doc/exitlint/LICENSE", "share/doc/exitlint/docs/commands.md"):
            self.assertTrue((prefix / name).is_file(), name)
        manual = prefix / "share/doc/exitlint"
        self.assertEqual(broken_links(manual, manual.rglob("*.md")), [])
        self.project(DEADLOCK)
        (self.scratch / "link").symlink_to(prefix / "bin/exitlint")
        self.assertIn("[exit-deadlock]", self.run_program(self.scratch / "link", "check", "--strict", status=1).stdout)
        # It does not fall back on the worker of the build folder.
        (prefix / "libexec/exitlint/exitlint-worker").unlink()
        done = self.run_program(prefix / "bin/exitlint", "check", "--db", "other.db", status=2)
        self.assertIn("exitlint-worker", done.stderr)

    def test_cmake_install(self):
        self.run_program("cmake", "--install", BUILD, "--component", "exitlint", "--prefix", self.scratch / "prefix")
        self.assert_analyses_alone(self.scratch / "prefix")

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "not a Debian system")
    def test_the_deb(self):
        package = self.package("DEB", "exitlint_*.deb")
        depends = self.run_program("dpkg-deb", "--field", package, "Depends").stdout
        self.assertRegex(depends, r"libclang1-\d+")
        self.assertRegex(depends, r"libclang-common-\d+-dev")
        self.assertNotIn("gdb", depends)
        self.assertIn("gdb", self.run_program("dpkg-deb", "--field", package, "Suggests").stdout)
        self.run_program("dpkg-deb", "--extract", package, self.scratch / "root")
        self.assert_analyses_alone(self.scratch / "root/usr")

    def test_the_tarball_brings_its_libraries_and_headers(self):
        prefix = self.scratch / "any folder"
        prefix.mkdir()
        self.run_program("tar", "-xf", self.package("TGZ", "exitlint-*.tar.gz"), "--strip-components=1", "-C", prefix)
        loaded = [line.strip() for program in ("bin/exitlint", "libexec/exitlint/exitlint-worker")
                  for line in self.run_program("ldd", prefix / program).stdout.splitlines()]
        self.assertTrue(any("libclang" in line for line in loaded))
        self.assertEqual([line for line in loaded if f"=> {prefix}" not in line and not GLIBC.match(line)], [])

        (header,) = prefix.glob("lib/exitlint/lib/clang/*/include/stddef.h")
        header.write_text("#define BUNDLED int\n" + header.read_text())
        self.write({"probe.c": "#include <stddef.h>\nBUNDLED probe;\n"})
        self.run_program(prefix / "bin/exitlint", "check", "--strict", "probe.c", "--")
        self.assert_analyses_alone(prefix)

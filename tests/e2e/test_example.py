"""The bundled example has the two bugs that its page describes, and exitlint reports those and nothing else."""
import shutil
import signal
import subprocess

from support import REPOSITORY, ProjectTest


class ExampleTest(ProjectTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(REPOSITORY / "examples", self.root, dirs_exist_ok=True)
        self.run_program("cmake", "-S", ".", "-B", "build")

    def test_both_bugs_are_reported(self):
        bugs = [("exit-deadlock", "src/kernel_cache.cpp", 7), ("throwing-dealloc", "src/buffer.cpp", 13)]
        self.assertCountEqual(self.findings("--strict", status=1), bugs)

    def test_the_manual_quotes_its_real_output(self):
        self.exitlint("baseline")
        quotes = [("README.md", self.exitlint("check", status=1).stdout.split("\n\n")[0] + "\n"),
                  ("docs/why.md", self.exitlint("why", "KernelCache::get").stdout),
                  ("docs/why.md", self.exitlint("handlers").stdout),
                  ("docs/why.md", self.exitlint("path", "KernelCache::get", "exit").stdout),
                  ("docs/baseline.md", (self.root / "exitlint.baseline").read_text())]
        for page, output in quotes:
            with self.subTest(page):
                text = (REPOSITORY / page).read_text()
                self.assertTrue(f"```\n{output}```" in text, f"{page} should quote:\n{output}")

    def test_both_bugs_are_real(self):
        self.run_program("cmake", "--build", "build", "--parallel", "2")
        kiln = self.root / "build" / "kiln"
        self.assertEqual(self.run_program(kiln, "double negate").stdout, "-2 -4 -6\n")
        self.run_program(kiln, "double trap", status=-signal.SIGABRT)
        with self.assertRaises(subprocess.TimeoutExpired):
            self.run_program(kiln, "double cube", timeout=1)

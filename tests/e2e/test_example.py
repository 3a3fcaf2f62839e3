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
        self.assertCountEqual(self.findings("--strict", status=1),
                              [("exit-deadlock", "src/kernel_cache.cpp", 7), ("throwing-dealloc", "src/buffer.cpp", 13)])

    def test_both_bugs_are_real(self):
        self.run_program("cmake", "--build", "build", "--parallel", "2")
        kiln = self.root / "build" / "kiln"
        self.assertEqual(self.run_program(kiln, "double negate").stdout, "-2 -4 -6\n")
        self.run_program(kiln, "double trap", status=-signal.SIGABRT)
        with self.assertRaises(subprocess.TimeoutExpired):
            self.run_program(kiln, "double cube", timeout=1)

"""Under a cap on memory, as on a batch cluster, a run either works or says that the cap may be too low."""
import resource
import unittest

from support import DEADLOCK, IS_SANITIZED, ProjectTest


@unittest.skipIf(IS_SANITIZED, "AddressSanitizer maps terabytes")
class MemoryCap(ProjectTest):
    def is_enough(self, kind, command, megabytes):
        done = self.exitlint("check", "-j1", "--db", f"{megabytes}.db", status=None,
                             preexec_fn=lambda: resource.setrlimit(kind, (megabytes << 20, megabytes << 20)))
        if done.returncode == 1:
            self.assertIn("exit-deadlock", done.stdout)
        else:
            self.assertEqual(done.returncode, 2, done.stderr)
            self.assertIn(f"memory is capped at {megabytes} MiB by `{command}`", done.stderr)
        return done.returncode == 1

    def assert_one_threshold(self, kind, command, caps):
        self.project(DEADLOCK)
        enough = [self.is_enough(kind, command, megabytes) for megabytes in caps]
        self.assertEqual(enough, sorted(enough))
        self.assertEqual(set(enough), {False, True})

    def test_on_address_space(self):
        self.assert_one_threshold(resource.RLIMIT_AS, "ulimit -v", [64, *range(256, 640, 32), 800, 1300])

    def test_on_data(self):
        self.assert_one_threshold(resource.RLIMIT_DATA, "ulimit -d", range(16, 320, 48))

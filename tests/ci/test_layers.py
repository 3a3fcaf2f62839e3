"""ci/layers passes the product as it is, and names each kind of breach in a copy of it."""
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
FORBIDDEN = [
    ("db/base/new.c", "db/facts/facts.h"),
    ("db/store/new.c", "rules/models/models.h"),
    ("rules/engine/values/new.c", "rules/engine/interpret/run.h"),
    ("rules/engine/solver/journal/new.c", "rules/engine/interpret/interpret.h"),
    ("rules/support/new.c", "rules/table.h"),
    ("rules/engine/graph/new.c", "reports/report.h"),
    ("analyzer/triage/new.c", "rules/driver/analysis.h"),
    ("analyzer/binary/new.c", "analyzer/project/project.h"),
    ("analyzer/extract/new.c", "analyzer/index/index.h"),
    ("analyzer/extract/worker/new.c", "db/store/store.h"),
    ("analyzer/cli/session/new.c", "analyzer/cli/commands/commands.h"),
]


class Layers(unittest.TestCase):
    def breaches(self, files):
        with tempfile.TemporaryDirectory() as scratch:
            for folder in ("analyzer", "db", "docs", "reports", "rules"):
                shutil.copytree(REPOSITORY / folder, Path(scratch, folder))
            for name, text in files.items():
                Path(scratch, name).parent.mkdir(exist_ok=True)
                Path(scratch, name).write_text(text)
            done = subprocess.run([sys.executable, REPOSITORY / "ci/layers", scratch], capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (bool(done.stdout), ""))
        return done.stdout.splitlines()

    def test_the_product_is_in_order(self):
        self.assertEqual(self.breaches({}), [])

    def test_an_include_against_the_order(self):
        self.assertCountEqual(self.breaches({user: f'#include "{used}"\n' for user, used in FORBIDDEN}),
                              [f"{user}: may not include {used}" for user, used in FORBIDDEN])

    def test_an_include_that_hides_its_folder(self):
        [breach] = self.breaches({"db/base/new.c": '#include "../store/store.h"\n'})
        self.assertIn("no path from the top", breach)

    def test_a_call_that_goes_up_with_no_include(self):
        self.assertEqual(self.breaches({"db/base/new.h": "unsigned rule_count(void); /* and rule_info() */\n"}),
                         ["db/base/new.h: may not use rule_count, which rules/driver/analysis.c defines"])

    def test_a_library_outside_its_folder(self):
        self.assertEqual(self.breaches({"db/base/new.c": "#include <sqlite3.h>\n"}),
                         ["db/base/new.c: only db/store may include <sqlite3.h>"])

    def test_a_folder_that_the_manual_lacks_or_that_is_too_large(self):
        unlisted, large = self.breaches({"db/new/a.c": "", **{f"rules/dump/{i}.h": "" for i in range(26)}})
        self.assertIn("db/new: docs/architecture.md does not list", unlisted)
        self.assertRegex(large, r"rules/dump: has \d+ sources, and may have 25")

"""What an earlier release wrote still opens whole. Each folder of releases/ is named after a release's commit, and
holds a project with the files that this release made of it:

    exitlint baseline --db facts.db
    exitlint check --db facts.db --format json --output report.json
"""
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from support import ProjectTest

RELEASES = sorted((Path(__file__).parent / "releases").iterdir())


def without_additions(new, old):
    """A later release may add fields."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: without_additions(value, old[key]) for key, value in new.items() if key in old}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return [without_additions(*pair) for pair in zip(new, old)]
    return new


class Releases(ProjectTest):
    def each_release(self):
        self.assertTrue(RELEASES)
        for release in RELEASES:
            shutil.rmtree(self.root)
            shutil.copytree(release, self.root)
            yield json.loads((release / "report.json").read_text())

    def report(self, command, *words, status):
        done = self.exitlint(command, "--db", "facts.db", "--format", "json", *words, status=status)
        self.assertEqual(done.stderr, "")
        return json.loads(done.stdout)

    def test_the_database_gives_its_findings_and_views(self):
        for old in self.each_release():
            new = self.report("report", status=1)
            self.assertEqual(without_additions(new["findings"], old["findings"]), old["findings"])
            self.assertIn(("grow", "give_up"), self.query("SELECT caller, callee FROM calls"))

    def query(self, text):
        with closing(sqlite3.connect(self.root / "facts.db")) as database:
            return database.execute(text).fetchall()

    def test_a_report_changes_nothing_and_invents_no_verdict(self):
        for old in self.each_release():
            before = (self.root / "facts.db").read_bytes()
            new = self.report("report", status=1)
            self.assertEqual([(finding["verdict"], finding["trigger"]) for finding in new["findings"]],
                             [(finding.get("verdict"), finding.get("trigger")) for finding in old["findings"]])
            self.assertEqual((self.root / "facts.db").read_bytes(), before)

    def test_a_report_invents_no_count_of_locks(self):
        for old in self.each_release():
            summary = self.report("report", status=1)["summary"]
            self.assertEqual((summary["locks"], summary["blind_spots"], summary["exit_handlers"]),
                             (old["summary"].get("locks"), old["summary"].get("blind_spots"), len(old["handlers"])))

    def test_a_migration_keeps_the_findings_and_their_columns(self):
        for old in self.each_release():
            rows = self.query("SELECT * FROM findings")
            self.assertNotIn("damaged", self.exitlint("index", "--db", "facts.db").stderr)
            self.assertEqual([row[:len(rows[0])] for row in self.query("SELECT * FROM findings")], rows)
            self.assertEqual(self.query("SELECT verdict FROM findings ORDER BY id"),
                             [(finding.get("verdict"),) for finding in old["findings"]])
            new = self.report("report", status=1)
            self.assertEqual(without_additions(new["findings"], old["findings"]), old["findings"])

    def test_a_migration_gives_the_tables_and_views_of_a_new_database(self):
        columns = """SELECT s.type, s.name, c.name FROM sqlite_schema s LEFT JOIN pragma_table_info(s.name) c
                     ORDER BY s.name, c.cid"""
        for _ in self.each_release():
            self.exitlint("index", "--db", "facts.db")
            migrated = self.query(columns)
            self.assertEqual(self.query("PRAGMA user_version"), [(4,)])
            self.assertEqual(self.query("SELECT * FROM edges"), [])
            (self.root / "facts.db").unlink()
            self.exitlint("index", "--db", "facts.db")
            self.assertEqual(migrated, self.query(columns))

    def test_the_configuration_the_comment_and_the_baseline_still_apply(self):
        for old in self.each_release():
            new = self.report("check", "--baseline", "exitlint.baseline", status=0)
            self.assertEqual([(finding["fingerprint"], finding["in_baseline"]) for finding in new["findings"]],
                             [(finding["fingerprint"], True) for finding in old["findings"]])
            self.assertEqual(new["summary"]["suppressed"], 1)

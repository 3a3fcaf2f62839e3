"""Reading the database as the sqlite3 program does."""
import sqlite3
from contextlib import closing

from support import ProjectTest

DATABASE = ".exitlint/facts.db"


class ViewTest(ProjectTest):
    def check(self, files=None, flags=(), words=()):
        if files:
            self.project(files, flags)
        done = self.exitlint("check", *words, status=None)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        self.assertEqual(self.rows("SELECT cause FROM units WHERE cause NOT NULL"), [])

    def rows(self, query, database=DATABASE):
        with closing(sqlite3.connect(self.root / database)) as connection, connection:
            return connection.execute(query).fetchall()

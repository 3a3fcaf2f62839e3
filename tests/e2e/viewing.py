"""Reading the database as the sqlite3 program does."""
from __future__ import annotations

import sqlite3
from contextlib import closing
from typing import Any, Iterable, Mapping

from support import ProjectTest

DATABASE = ".exitlint/facts.db"


class ViewTest(ProjectTest):
    def check(self, files: Mapping[str, str] | None = None, flags: Iterable[str] = (),
              words: Iterable[str] = ()) -> None:
        if files:
            self.project(files, flags)
        done = self.exitlint("check", *words, status=None)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        self.assertEqual(self.rows("SELECT cause FROM units WHERE cause NOT NULL"), [])

    def rows(self, query: str, database: str = DATABASE) -> list[Any]:
        with closing(sqlite3.connect(self.root / database)) as connection, connection:
            return connection.execute(query).fetchall()

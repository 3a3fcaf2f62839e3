"""For tests of indexing: what a run parsed, and what the database then holds."""
from __future__ import annotations

import contextlib
import json
import re
import sqlite3
from pathlib import Path
from typing import Any, NamedTuple

from support import ONE_WORKER, ProjectTest

DATABASE = ".exitlint/facts.db"
DEADLOCK_FINDINGS = [("exit-deadlock", "pool.c", 14)]
EVERYTHING = ("--rule", "all", "--min-level", "note", "--fail-level", "off", "--format", "json")


class Counts(NamedTuple):
    parsed: int
    with_pch: int
    pch_built: int


def counts_in(timings: str) -> Counts:
    counts = re.search(r"parsed (\d+), with a precompiled header (\d+); headers precompiled: (\d+)", timings)
    assert counts, timings
    return Counts(*map(int, counts.groups()))


class IndexTest(ProjectTest):
    def index(self, *words: str | Path, **options: Any) -> Counts:
        return counts_in(self.exitlint("index", ONE_WORKER, "--timings", *words, **options).stderr)

    def query(self, text: str, database: str | Path = DATABASE) -> list[Any]:
        with contextlib.closing(sqlite3.connect(self.root / database, isolation_level=None)) as connection:
            return connection.execute(text).fetchall()

    def calls(self, database: str | Path = DATABASE) -> set[tuple[str, str]]:
        return set(self.query("SELECT caller, callee FROM calls", database))

    def problems(self) -> dict[str, str]:
        return dict(self.query("SELECT path, state || ': ' || cause FROM units WHERE cause NOT NULL"))

    def write_commands(self, commands: dict[str, str]) -> None:
        """Writes a compile database in the root, from each file's command."""
        entries = [{"directory": str(self.root), "file": name, "command": f"{command} -c {name}"}
                   for name, command in commands.items()]
        self.write({"compile_commands.json": json.dumps(entries)})

    def write_lines(self, *commands: str) -> None:
        """The same from whole commands, each of which ends in its source."""
        entries = [{"directory": str(self.root), "file": command.split()[-1], "command": command}
                   for command in commands]
        self.write({"compile_commands.json": json.dumps(entries)})

    def report(self, *words: str | Path) -> str:
        """Everything that `check` finds, as JSON."""
        return self.exitlint("check", *EVERYTHING, *words).stdout

    def counted_report(self, *words: str | Path) -> tuple[Counts, str]:
        """What `index` and then `report` give, from one run."""
        done = self.exitlint("check", ONE_WORKER, "--timings", *EVERYTHING, *words)
        return counts_in(done.stderr), done.stdout

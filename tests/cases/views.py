"""The database's views hold the graph that the rules used, so they must have each step of each story."""
from __future__ import annotations

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any, Iterator

EDGE = "SELECT 1 FROM edges WHERE file = :file AND line = :line AND callee GLOB :callee"
LOCK = "SELECT 1 FROM lock_sites WHERE file = :file AND line = :line AND lock = :subject AND action != 'release'"
HANDLER = "SELECT 1 FROM exit_handlers WHERE file = :file AND line = :line AND function GLOB :callee"
EXIT = """SELECT 1 FROM edges JOIN effects ON function_id = caller_id
          WHERE file = :file AND line = :line AND callee = :callee AND effects.kind = 'exit' AND subject = callee"""
QUERIES = {"call": EDGE, "implicit": EDGE, "wait": EDGE, "throw": EDGE, "exit": EXIT, "hold": LOCK, "take": LOCK,
           "handler": HANDLER}


def pattern(name: str | None) -> str | None:
    """A story says "a lambda in f" for what `functions` calls f::(lambda)::operator()."""
    if name and name.startswith("a lambda"):
        return name.removeprefix("a lambda").removeprefix(" in ") + "*(lambda)*"
    return name and re.sub(r"[*?[]", r"[\g<0>]", name)


def missing_steps(database: sqlite3.Connection, steps: list[Any], queries: dict[str, str]) -> Iterator[str]:
    """A call that goes on in system headers must also be an edge to where it comes out of them."""
    entry = None
    for step in steps:
        query = queries.get(step.get("kind"))
        callee = pattern(step.get("callee"))
        if not step["in_system_header"]:
            entry = step["location"] if query == EDGE else None
            place = step["location"]
        elif query in (EDGE, EXIT) and entry and callee and not is_system(database, callee):
            place, query = entry, EDGE
        else:
            continue
        is_named = step.get("subject") if query == LOCK else callee
        if query and place and is_named and not database.execute(query, {**step, **place, "callee": callee}).fetchone():
            yield f"{place['file']}:{place['line']}: {step['text']}"


def is_system(database: sqlite3.Connection, name: str) -> bool:
    return not database.execute("SELECT 1 FROM nodes WHERE name GLOB ? AND origin != 'system'", [name]).fetchone()


def missing_rows(path: Path) -> Iterator[str]:
    with closing(sqlite3.connect(path)) as database:
        results = json.loads(database.execute("SELECT json FROM results").fetchone()[0])
        for finding in results["findings"]:
            # The exit of a fork's child does not end the process of the function's caller.
            queries = {**QUERIES, "exit": EDGE} if finding["rule"] == "fork-exit" else QUERIES
            for flow in finding["flows"]:
                yield from missing_steps(database, flow["steps"], queries)
        listed = database.execute("SELECT phase, file, line FROM exit_handlers ORDER BY position").fetchall()
        wanted = [(one["phase"], one["location"]["file"], one["location"]["line"]) for one in results["handlers"]]
        if list(dict.fromkeys(listed)) != list(dict.fromkeys(wanted)):
            yield "the exit handlers, in their order"
        for name, in database.execute("SELECT name FROM functions EXCEPT SELECT name FROM nodes"):
            yield f"the function {name}"

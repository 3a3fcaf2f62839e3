"""Stored results made by hand, and their rendering by the reports_render program that $RENDER names."""
from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path
from typing import Any, Sequence

REPOSITORY = Path(__file__).resolve().parents[2]
RENDER = Path(os.environ.get("RENDER", REPOSITORY / "build/tests/reports/reports_render")).resolve()
AWKWARD = "a,b:c%\"d'e</script><!--<img src=x onerror=alert(1)>@SCRIPT@{f} ü日本"

Json = dict[str, Any]

POOL = """\
/* A comment that goes on:
   return 1; */
void grow(void)
{
    lock(&pool);
    puts("😀"); fail("no memory");
}
void stop(void) { lock(&pool); }
"""


def location(file: str, line: int, column: int = 1, width: int = 0) -> Json:
    return {"file": file, "line": line, "column": column, "width": width}


def step(at: Json | None, text: str, function: str = "grow") -> Json:
    return {"location": at, "text": text, "function": function, "first_line": 0, "last_line": 0,
            "in_system_header": bool(at and at["file"].startswith("/"))}


def flow(label: str, *steps: Json, thread: int = 0) -> Json:
    return {"label": label, "thread": thread, "steps": steps}


def finding(fingerprint: str, rule: str, level: str, message: str, at: Json | None, **fields: Any) -> Json:
    return {"rule": rule, "level": level, "message": message, "location": at, "function": None, "subject": None,
            "subject_location": None, "flows": [], "assumptions": [], "help": None, "cause": None, "count": 1,
            "doubt": 0, "fingerprint": fingerprint, "in_baseline": False, "verdict": None, "trigger": None,
            "evidence": [], "other_places": [], **fields}


def trigger(kind: str, text: str, at: Json | None = None) -> Json:
    return {"kind": kind, "text": text, "location": at}


def results(findings: Sequence[Json], **fields: Any) -> Json:
    return {"version": 1, "findings": findings, "handlers": [], "unit_count": 9, "problems": [], "limitations": [],
            **fields}


def deadlock() -> Json:
    call = location("src/pool.c", 6, 19, 17)
    library = [step(location("/usr/include/none.h", line), f"calls inner{line}") for line in (1, 2, 3)]
    return finding(
        "dead10c", "exit-deadlock", "error", "'pool' is held across a call that can exit", call,
        subject="pool", subject_location=location("src/pool.h", 2), help="unlock before the call", count=3,
        assumptions=["fail can call exit()"], verdict="supported", evidence=["model", "field"],
        trigger=trigger("outside", "when malloc fails", call),
        other_places=[step(location("src/pool.c", line), "", "shrink") for line in (20, 30)],
        flows=[flow("holding", step(location("src/pool.c", 5, 5), "grow locks 'pool'"), step(call, "calls fail")),
               flow("at exit", step(location("src/main.c", 3), "stop runs"), *library,
                    step(location("src/pool.c", 8, 19), "locks 'pool' again", "stop"))])


def throwing(number: int) -> Json:
    at = location(f"lib/part{number}.cpp", number + 1)
    return finding(f"7h{number}", "throwing-dealloc", "error", f"an exception can leave '~Part{number}'", at,
                   subject="Error", cause="CHECK throws", in_baseline=number > 0, function=f"~Part{number}",
                   flows=[flow("throws", step(at, "calls check"), step(location("lib/check.h", 4), "throws"))])


def awkward() -> Json:
    at = location(AWKWARD, 1)
    return finding("a4k", "library-exit", "note", AWKWARD, at, function=AWKWARD, subject=AWKWARD, help=AWKWARD,
                   verdict="unproven", trigger=trigger("invariant", AWKWARD, at), evidence=[AWKWARD],
                   other_places=[step(location(AWKWARD, 2), "", AWKWARD)], count=2,
                   assumptions=[AWKWARD], flows=[flow(AWKWARD, step(at, AWKWARD, AWKWARD), step(None, AWKWARD))])


def confirmation(outcome: str, *stack: Json, injected: str | None = None) -> Json:
    return {"outcome": outcome, "text": f"the run was {outcome}", "injected": injected, "stack": stack,
            "injected_location": location("src/pool.c", 6, 0) if injected else None}


def tried() -> Json:
    """A confirmed deadlock, a cause whose second finding is confirmed, and awkward names."""
    def frame(function: str | None, at: Json | None = None) -> Json:
        return {**step(at, ""), "text": None, "function": function}

    stack = [frame(None), frame("stop", location("src/pool.c", 8, 0)), frame("exit"), frame("exit")]
    return results([
        {**deadlock(), "confirmation": confirmation("confirmed", *stack, injected="made malloc fail")},
        {**throwing(0), "confirmation": confirmation("not-reached")},
        {**throwing(1), "confirmation": confirmation("confirmed", frame("abort"))},
        {**awkward(), "confirmation": confirmation("survived", frame(AWKWARD, location(AWKWARD, 1)), injected=AWKWARD)},
    ])


def blind_spot() -> Json:
    places = [step(location(AWKWARD, 1), AWKWARD, AWKWARD), *[step(location("src/pool.c", 5), "take")] * 4]
    return {"kind": "unmodelled-lock", "text": AWKWARD, "remedy": f"Add this.\nmodels:\n  - match: {AWKWARD}",
            "places": places}


def varied() -> Json:
    """Ten findings of every shape, handlers, each kind of problem, and a blind spot."""
    at = location("src/pool.c", 5)
    cycle = finding("c1c1e", "lock-order", "warning", "three locks are taken in a cycle", at, subject="pool",
                    verdict="plausible", trigger=trigger("always", "on every call"),
                    flows=[flow("takes", step(at, f"locks 'm{thread}'"), thread=thread) for thread in range(3)])
    clash = finding("c1a54", "symbol-clash", "warning", "both export 'init'", location("/opt/liba.so", 0, 0))
    nowhere = finding("0", "symbol-clash", "warning", "has no place", None)
    lock = {"lock": "pool", "location": location("src/pool.c", 8), "exits": [deadlock()["flows"][0]["steps"][1]]}
    quiet: list[Json] = [{"name": f"~Table{n}", "phase": "static", "location": None, "locks": []} for n in range(4)]
    handlers = [*quiet, {"name": "stop", "phase": "atexit", "location": location("src/main.c", 3), "locks": [lock]},
                {"name": AWKWARD, "phase": "quick_exit", "location": location(AWKWARD, 1), "locks": []}]
    problems = [{"kind": kind, "file": f"{kind}.c", "cause": AWKWARD}
                for kind in ("failed", "incomplete", "skipped", "unchecked")]
    return results([deadlock(), *map(throwing, range(5)), cycle, clash, nowhere, awkward()], handlers=handlers,
                   problems=problems, limitations=["too many branches in parse"], blind_spots=[blind_spot()],
                   lock_count=4)


def render(folder: Path, form: str, stored: Json, baseline: bool = False) -> str:
    """Writes the sources that the fixtures name into the folder, and returns the report."""
    for name, text in {"src/pool.c": POOL, AWKWARD: AWKWARD, "results.json": json.dumps(stored)}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    command = [str(RENDER), form, "results.json", *(["baseline"] if baseline else [])]
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout

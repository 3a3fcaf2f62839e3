#!/usr/bin/env python3
"""Writes a C project of any size that is hard for a whole-program analysis.

One call chain runs through every unit to an exit, all units form one recursive component, and each has its own
lock. One unit in a hundred holds its lock across the chain and has an exit handler that takes it.
"""
from __future__ import annotations

import argparse
import json
import random
from pathlib import Path

BUG_EVERY = 100


def unit_text(number: int, count: int, draw: random.Random) -> str:
    following, other = (number + 1) % count, draw.randrange(count)
    onward = f"chain{following}(depth + 1);" if following else "if (failed(depth))\n        exit(1);"
    has_bug = number % BUG_EVERY == 0
    held = f"chain{number}(0);" if has_bug else "state++;"
    text = f"""\
#include <pthread.h>
#include <stdlib.h>

int failed(int depth);
void chain{following}(int depth), ring{following}(int steps), ring{other}(int steps), start{following}(void);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int state;

static int advance(void)
{{
    pthread_mutex_lock(&lock);
    int before = state++;
    pthread_mutex_unlock(&lock);
    return before;
}}

void chain{number}(int depth)
{{
    {onward}
}}

void ring{number}(int steps)
{{
    if (steps > 0 && advance() % 2)
        ring{following}(steps - 1);
    else if (steps > 0)
        ring{other}(steps - 1);
}}

static void finish(void)
{{
    advance();
}}

void start{number}(void)
{{
    {"atexit(finish);" if has_bug else "finish();"}
    pthread_mutex_lock(&lock);
    {held}
    pthread_mutex_unlock(&lock);
    {f"start{following}();" if following else "ring0(state);"}
}}
"""
    return text if number else text + "\nint main(void)\n{\n    start0();\n}\n"


def generate(folder: Path, count: int, seed: int) -> None:
    """Writes the sources and their compile_commands.json."""
    folder.mkdir(parents=True, exist_ok=True)
    draw = random.Random(seed)
    entries = []
    for number in range(count):
        name = f"unit{number}.c"
        (folder / name).write_text(unit_text(number, count, draw))
        entries.append({"directory": str(folder.resolve()), "file": name,
                        "arguments": ["cc", "-c", name, "-o", f"CMakeFiles/app.dir/{name}.o"]})
    (folder / "compile_commands.json").write_text(json.dumps(entries, indent=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("units", type=int)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    generate(arguments.folder, arguments.units, arguments.seed)


if __name__ == "__main__":
    main()

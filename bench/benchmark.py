#!/usr/bin/env python3
"""Times exitlint against `clang -fsyntax-only` and clang-tidy on any compile database. See docs/performance.md.

It works on a scratch copy of the project. The baseline is measured once, and every row is a ratio to it.
"""
from __future__ import annotations

import argparse
import contextlib
import itertools
import os
import random
import re
import shutil
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Iterator, Sequence

import amalgamation
import shapes
from generate import generate
from scratch import Command, Scratch, add_exit, common_folder, edit, read_commands, write_project

GENERATED_ROWS = ["scaling", "shapes", "amalgamation"]
ROWS = ["tidy", "cold", "drift", "unchanged", "touched", "edit", "summary", "header", "workers", *GENERATED_ROWS]
COLD_SHARE = 0.02  # of the cold run, which an edit may cost besides its parse
TIDY_CONFIG = "{Checks: '-*,bugprone-exception-escape'}"
EDIT_COUNT = 10
DRIFT_UNITS = 10
QUICK_REPEATS = 5
SETTLING_SECONDS = 3  # until then exitlint does not trust a file's time stamps, and reads it again
MEBIBYTE = 1 << 20


@dataclass
class Usage:
    cpu: float
    wall: float
    peak: int  # bytes, in the largest process
    status: int
    errors: str


def measure(words: Sequence[str | Path], folder: Path) -> Usage:
    """Processor time is user plus system, of the process and its children."""
    started = time.monotonic()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.monotonic() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        return Usage(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss * 1024, process.returncode,
                     errors.read().decode(errors="replace"))


def show(work: str, measured: str, ratio: float | None = None, of: str = "") -> None:
    print(f"{work:38} {measured:>24} {'' if ratio is None else f'{ratio:.3f}':>7} {of}".rstrip(), flush=True)


def show_growth(work: str, small: Usage, large: Usage) -> None:
    show(work, f"{small.cpu:.2f} s, {large.cpu:.2f} s", large.cpu / small.cpu, "times the time")
    show("", f"{small.peak / MEBIBYTE:.0f} MiB, {large.peak / MEBIBYTE:.0f} MiB", large.peak / small.peak,
         "times the memory")


def summaries_computed(usage: Usage) -> int:
    count = re.search(r"Summaries: computed (\d+)", usage.errors)
    return int(count[1]) if count else 0


def parsing_flags(command: Command) -> list[str]:
    """The command's flags, less the source and those that write files."""
    kept = ["--driver-mode=g++"] if "++" in Path(command.words[0]).name else []
    words = iter(command.words[1:])
    for word in words:
        if word in ("-o", "-MF", "-MT", "-MQ", "-MJ"):
            next(words, None)
        elif word != "-c" and not word.startswith(("-M", "-Wp,-M", "-save-temps")) \
                and Path(os.path.abspath(command.directory / word)) != command.file:
            kept.append(word)
    return kept


def ids_in(blob: bytes) -> Iterator[int]:
    """Reads a list of ids, as docs/database.md describes it."""
    total = shift = 0
    for byte in blob[8:]:
        total += (byte & 0x7f) << shift
        shift = shift + 7 if byte & 0x80 else 0
        if not shift:
            yield total


class Benchmark:
    """Each row_ method prints one or more rows."""

    def __init__(self, options: argparse.Namespace, work: Path) -> None:
        self.options = options
        self.work = work
        self.database = work / "facts.db"
        self.checking = ["check", "--rule", "all"] if options.rules == "all" else ["check"]

    @cached_property
    def project(self) -> Scratch:
        commands = read_commands(self.options.database, self.options.match)
        if not commands:
            raise SystemExit("the compile database has no C or C++ unit that matches")
        root = self.options.root.absolute() if self.options.root else common_folder(commands)
        if len(root.parts) <= 2 and not self.options.root:
            raise SystemExit(f"only {root} holds both the sources and the build; name a folder to copy with --root")
        return Scratch(commands, root, self.work / "project")

    def draw(self, count: int | None) -> list[int]:
        total = len(self.project.commands)
        return random.Random(self.options.seed).sample(range(total), total)[:count]

    def over_units(self, units: list[int], program: list[str], separator: list[str],
                   jobs: int | None = None) -> dict[int, Usage]:
        def run(unit: int) -> Usage:
            command = self.project.commands[unit]
            return measure([*program, command.file, *separator, *parsing_flags(command)], command.directory)
        with ThreadPoolExecutor(jobs or self.options.jobs) as pool:
            return dict(zip(units, pool.map(run, units)))

    @cached_property
    def baseline(self) -> dict[int, Usage]:
        total = len(self.project.commands)
        usages = self.over_units(self.draw(self.options.baseline_sample), [self.options.clang, "-fsyntax-only"], [])
        mean = statistics.mean(usage.cpu for usage in usages.values())
        notes = [f"estimated from {len(usages)} units"] if len(usages) < total else []
        notes.append(f"{mean:.3f} s a unit; {sum(usage.status != 0 for usage in usages.values())} with errors")
        show(f"baseline, {total} units", f"{mean * total:.2f} s", 1, "; ".join(notes))
        return usages

    @property
    def mean(self) -> float:
        return statistics.mean(usage.cpu for usage in self.baseline.values())

    def check(self, folder: Path, database: Path, jobs: int, parsed: int | None = None,
              command: Sequence[str] = ()) -> Usage:
        command = command or self.checking
        usage = measure([self.options.tool, *command, "-p", folder, "--db", database, "--timings", f"-j{jobs}"], folder)
        if usage.status not in (0, 1) or (parsed is not None and f", parsed {parsed}," not in usage.errors):
            raise SystemExit(f"exitlint did not do what was to be timed:\n{usage.errors}")
        if self.options.verbose:
            print(usage.errors)
        return usage

    def recheck(self, parsed: int | None = None) -> Usage:
        return self.check(self.project.folder, self.database, self.options.jobs, parsed)

    @cached_property
    def cold(self) -> Usage:
        return self.recheck()

    def warm_up(self) -> None:
        _ = self.cold
        time.sleep(SETTLING_SECONDS)
        self.recheck(0)

    def show_sample(self, work: str, count: int | None, program: list[str], separator: list[str]) -> None:
        units = random.Random(self.options.seed).sample(list(self.baseline), len(self.baseline))[:count]
        cpu = sum(usage.cpu for usage in self.over_units(units, program, separator).values())
        show(f"{work}, {len(units)} units", f"{cpu:.2f} s", cpu / sum(self.baseline[unit].cpu for unit in units),
             "of their baseline")

    def row_tidy(self) -> None:
        self.show_sample("clang-tidy, one check", self.options.tidy_sample,
                         [self.options.tidy, "--quiet", f"--config={TIDY_CONFIG}"], ["--"])

    def row_drift(self) -> None:
        """Far from 1 if the machine's speed has changed since the baseline."""
        self.show_sample("the baseline again", DRIFT_UNITS, [self.options.clang, "-fsyntax-only"], [])

    def row_cold(self) -> None:
        total = self.mean * len(self.project.commands)
        show("cold", f"{self.cold.cpu:.2f} s", self.cold.cpu / total, "of the baseline")
        show("  largest process", f"{self.cold.peak / MEBIBYTE:.0f} MiB")
        show("  database", f"{self.database.stat().st_size / 1e6:.1f} MB")
        headers = sum(path.stat().st_size for path in self.work.glob(f"{self.database.name}-pch/*"))
        show("  precompiled headers", f"{headers / 1e6:.1f} MB")

    def show_median(self, work: str, usages: list[Usage]) -> None:
        cpu = statistics.median(usage.cpu for usage in usages)
        show(f"{work}, median of {len(usages)}", f"{cpu:.3f} s", cpu / self.mean, "of one unit's mean")

    def row_unchanged(self) -> None:
        self.warm_up()
        self.show_median("nothing changed", [self.recheck(0) for _ in range(QUICK_REPEATS)])

    def row_touched(self) -> None:
        self.warm_up()
        usages = []
        for _ in range(QUICK_REPEATS):
            self.project.touch_all()
            usages.append(self.recheck(0))
        self.show_median("every file touched", usages)

    def forget_summaries(self) -> None:
        with contextlib.closing(sqlite3.connect(self.database, isolation_level=None)) as connection:
            connection.execute("DELETE FROM summaries")

    def row_edit(self) -> None:
        self.warm_up()
        indexed, checked, afresh = [], [], []
        for unit in self.draw(EDIT_COUNT):
            edit(self.project.commands[unit].file, self.work)
            indexed.append(self.check(self.project.folder, self.database, self.options.jobs, command=["index"]))
            edit(self.project.commands[unit].file, self.work)
            checked.append(self.recheck())
            edit(self.project.commands[unit].file, self.work)
            self.forget_summaries()
            afresh.append(self.recheck())
        self.show_median("one source edited", checked)
        self.show_median("  without the rules", indexed)
        self.show_median("  all summaries anew", afresh)

    def change_summary(self, source: Path) -> bool:
        """Edits one of the source's functions that something calls, if it has one."""
        with contextlib.closing(sqlite3.connect(self.database)) as connection:
            functions = connection.execute(
                "SELECT line, last_line FROM functions WHERE file = ? AND name IN (SELECT callee FROM calls) "
                "ORDER BY line", [os.path.relpath(source, self.project.folder)]).fetchall()
        random.Random(self.options.seed).shuffle(functions)
        return any(add_exit(source, first, last, self.work) for first, last in functions)

    def row_summary(self) -> None:
        self.warm_up()
        editable = (unit for unit in self.draw(None) if self.change_summary(self.project.commands[unit].file))
        trials = []
        for unit in itertools.islice(editable, EDIT_COUNT):
            usage = self.recheck()
            parse = self.over_units([unit], [self.options.clang, "-fsyntax-only"], [])[unit].cpu
            trials.append((usage.cpu / (parse + COLD_SHARE * self.cold.cpu), usage.cpu, summaries_computed(usage)))
        if not trials:
            raise SystemExit("no source has a function that is called and can be edited")
        works = f"a summary changed, median of {len(trials)}", "  the worst"
        for work, (ratio, cpu, count) in zip(works, (sorted(trials)[len(trials) // 2], max(trials))):
            show(work, f"{cpu:.3f} s", ratio, f"of its parse plus {COLD_SHARE} of the cold run; {count} computed")

    def includers(self) -> Counter[str]:
        """How many units read each file of the project."""
        with contextlib.closing(sqlite3.connect(self.database)) as connection:
            paths = dict(connection.execute("SELECT id, path FROM files WHERE hash AND path NOT LIKE '/%'"))
            return Counter(paths[file] for inputs, in connection.execute("SELECT inputs FROM units")
                           for file in ids_in(inputs or b"") if file in paths)

    def row_header(self) -> None:
        self.warm_up()
        counts = self.includers()
        names = sorted(name for name in counts if name.endswith(self.options.header))
        if not names:
            raise SystemExit(f"no unit includes a file whose path ends in {self.options.header}")
        header = max(names, key=lambda name: counts[name])
        edit(self.project.folder / header, self.work)
        cpu = self.recheck(counts[header]).cpu
        show(f"a header of {counts[header]} units edited", f"{cpu:.2f} s", cpu / (self.mean * counts[header]),
             f"of as many units' mean ({header})")

    def row_workers(self) -> None:
        folder = self.project.folder
        one = self.check(folder, self.work / "one.db", 1)
        two = self.cold if self.options.jobs == 2 else self.check(folder, self.work / "two.db", 2)
        show("two workers against one, wall clock", f"{two.wall:.2f} s, {one.wall:.2f} s", one.wall / two.wall,
             "times as fast")
        alone, paired = self.baseline_wall(1), self.baseline_wall(2)
        show("  the same for the baseline", f"{paired:.2f} s, {alone:.2f} s", alone / paired, "times as fast")

    def baseline_wall(self, jobs: int) -> float:
        """Shows what the machine's second processor is worth. Each unit goes twice, so that two jobs end together."""
        started = time.monotonic()
        units = [unit for unit in self.draw(DRIFT_UNITS) for _ in range(2)]
        self.over_units(units, [self.options.clang, "-fsyntax-only"], [], jobs)
        return time.monotonic() - started

    def generated(self, count: int) -> tuple[Usage, Usage]:
        """A cold run, and one that is nearly all rules."""
        folder = self.work / f"generated{count}"
        generate(folder, count, self.options.seed)
        cold = self.check(folder, folder / "facts.db", self.options.jobs, count)
        edit(folder / "unit1.c", self.work)
        return cold, self.check(folder, folder / "facts.db", self.options.jobs, 1)

    def row_scaling(self) -> None:
        count = self.options.generated_units
        small, large = self.generated(count), self.generated(10 * count)
        works = f"{count} against {10 * count} units, cold", "  one source edited"
        for work, first, second in zip(works, small, large):
            show_growth(work, first, second)

    def check_deadlock(self, folder: Path, parsed: int | None = None) -> Usage:
        report = folder / "report.txt"
        usage = self.check(folder, folder / "facts.db", self.options.jobs, parsed, [*self.checking, "-o", str(report)])
        if "[exit-deadlock]" not in report.read_text():
            raise SystemExit(f"exitlint did not find the deadlock in {folder.name}")
        return usage

    def shaped(self, name: str, count: int) -> Usage:
        folder = self.work / f"{name}-{count}"
        write_project(folder, shapes.sources(name, count))
        return self.check_deadlock(folder)

    def row_shapes(self) -> None:
        for name, shape in shapes.SHAPES.items():
            if re.search(self.options.shapes, name):
                show_growth(f"{shape.size} {name}", self.shaped(name, shape.size), self.shaped(name, 10 * shape.size))

    def row_amalgamation(self) -> None:
        folder = self.work / "amalgamation"
        write_project(folder, amalgamation.sources(self.options.seed))
        parse = statistics.median(measure([self.options.clang, "-w", "-fsyntax-only", "library.c"], folder).cpu
                                  for _ in range(QUICK_REPEATS))
        show("an amalgamation, baseline", f"{parse:.2f} s", 1)
        cpu = self.check_deadlock(folder, 2).cpu
        show("  cold", f"{cpu:.2f} s", cpu / parse, "of that")
        for work, text in amalgamation.EDITS.items():
            with (folder / "main.c").open("a") as main:
                print(text, file=main)
            cpu = self.check_deadlock(folder, 1).cpu
            show(f"  {work} beside it", f"{cpu:.2f} s", cpu / parse, "of that")


def program_beside(tool: Path, name: str) -> str:
    """The clang program of the version that exitlint's worker is linked with, if it is installed."""
    workers = [tool.parent / "exitlint-worker", tool.parent.parent / "libexec/exitlint/exitlint-worker"]
    contents = b"".join(worker.read_bytes() for worker in workers if worker.exists())
    version = re.search(rb"libclang(?:-|\.so\.)(\d+)", contents)
    return (version and shutil.which(f"{name}-{version[1].decode()}")) or name


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, nargs="?", help="a compile_commands.json, or its folder")
    parser.add_argument("--rows", default=",".join(ROWS), help="default: %(default)s")
    parser.add_argument("--match", default="", metavar="REGEX", help="only the sources whose path matches")
    parser.add_argument("--root", type=Path, help="the folder to copy; default: the one that holds sources and build")
    parser.add_argument("--header", default="", help="the end of the header's path; default: the most included")
    parser.add_argument("--tidy-sample", type=int, metavar="N", help="run clang-tidy on N units only")
    parser.add_argument("--baseline-sample", type=int, metavar="N", help="estimate the baseline from N units")
    parser.add_argument("--generated-units", type=int, default=500, metavar="N", help="compare N with 10 N")
    parser.add_argument("--shapes", default="", metavar="REGEX", help="only the shapes whose name matches")
    parser.add_argument("--rules", choices=["all", "default"], default="all", help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("-j", "--jobs", type=int, default=2)
    parser.add_argument("--tool", type=Path, default=Path(__file__).resolve().parents[1] / "build/exitlint")
    parser.add_argument("--clang", help="default: the version of exitlint's libclang")
    parser.add_argument("--tidy", help="default: likewise")
    parser.add_argument("-v", "--verbose", action="store_true", help="show exitlint's --timings")
    options = parser.parse_args()
    options.rows = options.rows.split(",")
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    if not options.database and set(options.rows) - set(GENERATED_ROWS):
        parser.error("name a compile database")
    options.tool = options.tool.resolve()
    options.clang = options.clang or program_beside(options.tool, "clang")
    options.tidy = options.tidy or program_beside(options.tool, "clang-tidy")
    return options


def print_version(program: str | Path) -> None:
    if not shutil.which(program):
        raise SystemExit(f"{program} is not installed")
    lines = subprocess.run([program, "--version"], capture_output=True, text=True).stdout.splitlines()
    print(f"{program}: {next((line.strip() for line in lines if re.search('[0-9]', line)), '')}")


def main() -> None:
    options = parse_options()
    has_baseline = bool(set(options.rows) - {"scaling", "shapes"})
    for program in [options.tool] + [options.clang] * has_baseline + [options.tidy] * ("tidy" in options.rows):
        print_version(program)
    print(f"Processor seconds unless stated; {options.rules} rules, -j{options.jobs}, seed {options.seed}, "
          f"load {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory(prefix="exitlint-benchmark-") as work:
        benchmark = Benchmark(options, Path(work).resolve())
        for row in ROWS:
            if row in options.rows:
                getattr(benchmark, f"row_{row}")()


if __name__ == "__main__":
    main()

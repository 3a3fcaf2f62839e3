#!/usr/bin/env python3
"""Replays a project's commits through the installed hook, and compares each verdict with two cold, full checks.

The status is 1 if they disagree at any commit. docs/testing.md describes the comparison.
"""
from __future__ import annotations

import argparse
import json
import os
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Iterator

from difference import LEVELS, Difference, Reader, compare, read_findings
from scratch import Command, read_commands


@dataclass
class Cost:
    wall: float = 0
    processor: float = 0


@contextmanager
def measured() -> Iterator[Cost]:
    def processor() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    cost = Cost(-time.monotonic(), -processor())
    yield cost
    cost.wall += time.monotonic()
    cost.processor += processor()


def run(folder: Path, *words: str | Path, statuses: tuple[int, ...] = (0,)) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(words, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8",
                          errors="surrogateescape")
    if done.returncode not in statuses:
        raise SystemExit(f"{' '.join(map(str, words))} ended with status {done.returncode}:\n{done.stderr}")
    return done


def compiler_words(command: Command) -> list[str]:
    """The command without the words that name its outputs."""
    named = {"-o", "-MF", "-MT", "-MQ"}
    return [word for last, word in zip(["", *command.words], command.words)
            if last not in named and word not in named | {"-MD", "-MMD", "-MP"}]


def inputs(command: Command) -> set[Path]:
    rule = run(command.directory, *compiler_words(command), "-MM", "-MG").stdout.replace("\\ ", "\0")
    return {(command.directory / word.replace("\0", " ")).resolve() for word in rule.split()[1:] if word != "\\"}


def compiles(command: Command) -> bool:
    return not run(command.directory, *compiler_words(command), "-o", os.devnull, statuses=(0, 1)).returncode


class Replay:
    def __init__(self, options: argparse.Namespace, clone: Path) -> None:
        self.options, self.clone = options, clone
        self.flags = ["-p", options.build_dir, "-j", str(options.jobs), *options.option]
        run(clone, "git", "clone", "--quiet", "--shared", "--no-checkout", options.repository.resolve(), ".")

    def git(self, *words: str, statuses: tuple[int, ...] = (0,)) -> subprocess.CompletedProcess[str]:
        return run(self.clone, "git", "-c", "user.name=replay", "-c", "user.email=replay@example.invalid", *words,
                   statuses=statuses)

    def check(self, *words: str | Path) -> subprocess.CompletedProcess[str]:
        return run(self.clone, self.options.tool, "check", *self.flags, "--format", "json", *words, statuses=(0, 1))

    def stage(self, commit: str, head: str) -> None:
        """Puts the commit in the work tree and the index, with its compile database, and HEAD at `head`."""
        self.git("read-tree", "-u", "--reset", commit)
        self.git("update-ref", "--no-deref", "HEAD", head)
        run(self.clone, "sh", "-c", self.options.configure)

    def report_path(self, commit: str) -> Path:
        return Path(self.options.reports, f"{commit}.json")

    def keep_cold_report(self, commit: str) -> None:
        if not self.report_path(commit).exists():
            self.stage(commit, commit)
            with tempfile.TemporaryDirectory() as folder:
                report = self.check("--db", Path(folder, "facts.db"), "--unproven").stdout
            self.report_path(commit).write_text(report, encoding="utf-8")

    def reader(self, commit: str) -> Reader:
        return cache(lambda file: self.git("show", f"{commit}:{file}", statuses=(0, 128)).stdout.split("\n"))

    def changes(self, commit: str, *flags: str) -> list[str]:
        return self.git("diff-tree", "-r", "-z", *flags, f"{commit}^", commit).stdout.split("\0")[:-1]

    def reference(self, previous: str, commit: str) -> Difference:
        before, after = (read_findings(json.loads(self.report_path(side).read_bytes()), self.reader(side))
                         for side in (previous, commit))
        renames = self.changes(commit, "-M", "--diff-filter=R", "--name-status")
        return compare(before, after, dict(zip(renames[1::3], renames[2::3])), self.reader(commit))

    def compile_changed(self, commit: str) -> Cost | None:
        """Compiles the units that read a changed file, on the hook's cores. None if none does, or one fails."""
        changed = {self.clone / name for name in self.changes(commit, "--name-only")}
        units = [unit for unit in read_commands(self.clone / self.options.build_dir, "") if inputs(unit) & changed]
        with measured() as cost, ThreadPoolExecutor(self.options.jobs) as pool:
            compiled = list(pool.map(compiles, units))
        return cost if compiled and all(compiled) else None

    def judge(self, previous: str, commit: str) -> tuple[Counter[str], Cost]:
        """Commits through the hook. Prints what the commit brings, and where the gate says otherwise."""
        self.stage(commit, f"{commit}^")
        with measured() as cost:
            hook = self.git("commit", "--quiet", "--allow-empty", "-m", "Replay", statuses=(0, 1))
        self.git("update-ref", "--no-deref", "HEAD", f"{commit}^")
        staged = self.check("--staged", "--fail-level", "warning")
        report = json.loads(staged.stdout)
        found = read_findings(report, self.reader(commit))
        difference = self.reference(previous, commit)
        wanted, got = Counter(map(str, difference.new)), Counter(map(str, found))
        should_refuse = any(LEVELS[new.level] == "error" for new in difference.new)
        outcome = Counter({"commits": 1, "refused": hook.returncode, "with new findings": int(bool(wanted)),
                           "new findings": len(difference.new), "followed findings": len(difference.followed),
                           "not fully analysed": int(bool(report["problems"])),
                           "wrong verdicts": int(hook.returncode != should_refuse),
                           "wrong sets": int(wanted != got or staged.returncode != bool(wanted))})
        lines = [f"{label}: {finding}" for label, findings in
                 [("new", wanted & got), ("MISSED", wanted - got), ("NOT NEW", got - wanted)] for finding in findings]
        lines += [f"followed: {old} -> {now}" for old, now in difference.followed]
        if outcome["wrong verdicts"]:
            lines += ["WRONG VERDICT", *(hook.stdout + hook.stderr).splitlines()[-5:]]
        subject = self.git("log", "-1", "--format=%s", commit).stdout.strip()
        print(f"{commit[:10]} {'refused' if hook.returncode else 'passed':7} {cost.wall:5.2f} s  {subject[:70]}",
              *lines, sep="\n    ", flush=True)
        return outcome, cost


def print_times(rows: list[tuple[Cost, Cost]]) -> None:
    print(f"\n| The {len(rows)} commits with something to compile | Median | Worst |\n|---|--:|--:|")
    for clock in "wall", "processor":
        hook, compiler = ([getattr(cost, clock) for cost in side] for side in zip(*rows))
        for label, values in [("Hook, seconds", hook), ("Compiler, seconds", compiler),
                              ("Hook over compiler", [ours / theirs for ours, theirs in zip(hook, compiler)])]:
            print(f"| {label}, {clock} | {statistics.median(values):.2f} | {max(values):.2f} |")


def replay_all(replay: Replay, commits: list[str]) -> bool:
    first = replay.git("rev-parse", f"{commits[0]}^").stdout.strip()
    for commit in first, *commits:
        replay.keep_cold_report(commit)
    if replay.options.only_cold:
        return True
    replay.stage(first, first)
    run(replay.clone, replay.options.tool, "hook", "install", *replay.flags)
    replay.check()
    totals: Counter[str] = Counter()
    times = []
    for previous, commit in zip([first, *commits], commits):
        outcome, hook = replay.judge(previous, commit)
        totals.update(outcome)
        if not replay.options.no_times and (compiler := replay.compile_changed(commit)):
            times.append((hook, compiler))
    print("\n" + ", ".join(f"{label}: {count}" for label, count in totals.items()))
    if times:
        print_times(times)
    return not totals["wrong verdicts"] and not totals["wrong sets"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a local repository, which is only read")
    parser.add_argument("range", help="such as HEAD~100..HEAD; its first-parent commits are replayed")
    parser.add_argument("configure", help="a shell command that writes the compile database of the checked-out commit")
    parser.add_argument("paths", nargs="*", help="skip commits that touch none of these; name all that the units read")
    parser.add_argument("--reports", type=Path, required=True, help="the folder that keeps the cold reports")
    parser.add_argument("--tool", default="build/exitlint")
    parser.add_argument("-p", "--build-dir", default="build", help="where in the checkout the compile database is")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count(), help="for the hook and the compiler alike")
    parser.add_argument("--option", action="append", default=[], help="for every run, as in --option=--rule=all")
    parser.add_argument("--only-cold", action="store_true", help="write the missing cold reports, and stop")
    parser.add_argument("--no-times", action="store_true", help="do not run the compiler")
    options = parser.parse_intermixed_args()
    if not (tool := shutil.which(options.tool)):
        parser.error(f"{options.tool} is not a program; name exitlint with --tool")
    options.tool = os.path.abspath(tool)
    return options


def main() -> int:
    options = parse_options()
    os.environ["PATH"] = os.path.dirname(options.tool) + os.pathsep + os.environ["PATH"]
    commits = run(options.repository, "git", "rev-list", "--first-parent", "--reverse", options.range, "--",
                  *options.paths).stdout.split()
    if not commits:
        raise SystemExit(f"{options.range} has no commit to replay")
    options.reports.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="exitlint-replay-") as folder:
        return 0 if replay_all(Replay(options, Path(folder).resolve()), commits) else 1


if __name__ == "__main__":
    raise SystemExit(main())

#!/usr/bin/env python3
"""Check exitlint against generated programs whose true answer comes from running them. See README.md."""
from __future__ import annotations

import argparse
import copy
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator, NamedTuple

from generate import MUTEXES, RWLOCK, Program, Statement, generate
from render import render

BATCH = 50
TIMEOUT = 600
WRAPPED = ["main", "exit", "errx", "pthread_mutex_lock", "pthread_mutex_trylock", "pthread_mutex_unlock",
           "pthread_rwlock_rdlock", "pthread_rwlock_wrlock", "pthread_rwlock_unlock"]
LOCK_NAME = re.compile("|".join(lock.split(".")[0] for lock in [*MUTEXES, RWLOCK]))
# The rules that account for each way of failing. exit-deadlock replaces self-deadlock for the same hold.
EXPLAINED_BY = {"exit-hang": {"exit-deadlock"}, "hang": {"self-deadlock", "exit-deadlock"},
                "terminate": {"throwing-dealloc"}}
JUDGED_RULES = set().union(*EXPLAINED_BY.values())


class Finding(NamedTuple):
    rule: str
    subject: str
    level: str
    verdict: str


@dataclass
class Trial:
    program: Program
    failures: dict[tuple[str, str], str] = field(default_factory=dict)  # kind and lock, to main's arguments
    findings: set[Finding] = field(default_factory=set)

    def verdicts(self, kind: str, lock: str) -> set[str]:
        """Those of the findings that have a fitting rule, and are not about some other lock."""
        rules = EXPLAINED_BY[kind] | ({"lock-leak"} if self.program.may_leak else set())
        return {finding.verdict for finding in self.findings
                if finding.rule in rules and set(LOCK_NAME.findall(finding.subject)) <= {lock}}

    def misses(self) -> set[str]:
        verdicts = [(kind, self.verdicts(kind, lock)) for kind, lock in self.failures]
        return {f"{'unproven' if found else 'absent'} {kind}" for kind, found in verdicts if found <= {"unproven"}}

    def false_alarms(self, level: str) -> set[str]:
        return {f"false {finding.rule}" for finding in self.findings
                if not self.failures and finding.rule in JUDGED_RULES and finding.level == level}

    def faults(self) -> set[str]:
        return self.misses() | self.false_alarms("error")


def write(program: Program, folder: Path) -> list[Path]:
    """Writes the program's files, and returns its sources."""
    folder.mkdir(parents=True, exist_ok=True)
    files = render(program)
    for name, text in files.items():
        (folder / name).write_text(text)
    return [folder / name for name in files][1:]


def compiler(program: Program) -> list[str]:
    return ["c++", "-std=gnu++17"] if program.is_cxx else ["cc", "-std=gnu11", "-D_GNU_SOURCE"]


class Oracle:
    def __init__(self, tool: Path, scratch: Path, jobs: int) -> None:
        self.tool, self.scratch, self.jobs = tool, scratch, jobs
        self.harness = scratch / "harness.o"
        source = Path(__file__).with_name("harness.c")
        subprocess.run(["cc", "-D_GNU_SOURCE", "-c", str(source), "-o", str(self.harness)], check=True)

    def execute(self, trial: Trial, sources: list[Path]) -> None:
        binary = sources[0].with_name("program")
        subprocess.run([*compiler(trial.program), "-w", "-pipe", "-include", str(sources[0]), str(sources[1]),
                        str(self.harness), "-pthread", "-rdynamic", *(f"-Wl,--wrap={name}" for name in WRAPPED),
                        "-ldl", "-o", str(binary)], check=True)
        run = subprocess.run([str(binary), str(len(trial.program.functions))], check=True, capture_output=True,
                             text=True, timeout=TIMEOUT)
        for line in run.stdout.splitlines():
            kind, lock, arguments = line.split(" ", 2)
            trial.failures.setdefault((kind, lock), arguments)

    def analyse(self, root: Path, trials: list[Trial], sources: list[list[Path]]) -> None:
        """Each program is one target of a single compile database."""
        entries = [{"directory": str(root), "file": str(source),
                    "arguments": [*compiler(trial.program), "-c", str(source),
                                  "-o", f"CMakeFiles/program{index}.dir/{source.name}.o"]}
                   for index, trial in enumerate(trials) for source in sources[index]]
        (root / "compile_commands.json").write_text(json.dumps(entries))
        run = subprocess.run([str(self.tool), "check", "-p", ".", "--strict", "--format", "json", "-j", str(self.jobs),
                              "--rule", "lock-leak", "--unproven"], env={**os.environ, "EXITLINT_ASSERT": "1"},
                             cwd=root, capture_output=True, text=True, timeout=TIMEOUT)
        if run.returncode not in (0, 1):
            sys.exit(f"exitlint gave status {run.returncode} on seeds from {trials[0].program.seed}:\n{run.stderr}")
        for finding in json.loads(run.stdout)["findings"]:
            trial = trials[int(Path(finding["location"]["file"]).parent.name)]
            trial.findings.add(Finding(finding["rule"], finding.get("subject") or "", finding["level"],
                                       finding["verdict"]))

    def judge(self, programs: list[Program]) -> list[Trial]:
        trials = [Trial(program) for program in programs]
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            sources = [write(program, Path(folder, str(index))) for index, program in enumerate(programs)]
            with ThreadPoolExecutor(self.jobs) as pool:
                list(pool.map(self.execute, trials, sources))
            self.analyse(Path(folder), trials, sources)
        return trials

    def reduce(self, trial: Trial, fault: str) -> Trial:
        """Takes statements away, one at a time, for as long as the fault stays."""
        tried = 0
        while candidate := next((p for i, p in enumerate(simpler(trial.program)) if i == tried), None):
            attempt = self.judge([candidate])[0]
            if fault in attempt.faults():
                trial = attempt
            else:
                tried += 1
        return trial


def simpler_blocks(block: list[Statement]) -> Iterator[list[Statement]]:
    for i, statement in enumerate(block):
        yield block[:i] + block[i + 1:]
        if statement.body:
            yield block[:i] + statement.body + block[i + 1:]
        for part in ("body", "otherwise"):
            for inner in simpler_blocks(getattr(statement, part)):
                changed = copy.copy(statement)
                setattr(changed, part, inner)
                yield block[:i] + [changed] + block[i + 1:]


def simpler(program: Program) -> Iterator[Program]:
    for index, function in enumerate(program.functions + program.handlers):
        for body in simpler_blocks(function.body):
            changed = copy.deepcopy(program)
            (changed.functions + changed.handlers)[index].body = body
            yield changed


def keep(trial: Trial, fault: str, folder: Path) -> None:
    folder = folder / f"{fault.replace(' ', '-')}-{trial.program.seed}"
    write(trial.program, folder)
    lines = [f"runs: {kind} on {lock} with arguments {arguments}" for (kind, lock), arguments in trial.failures.items()]
    lines += [f"{verdict} {level}: {rule} on {subject}" for rule, subject, level, verdict in sorted(trial.findings)]
    (folder / "verdict.txt").write_text("\n".join(lines) + "\n")


def summarise(trials: list[Trial]) -> None:
    failing = [trial for trial in trials if trial.failures]
    harmless = [trial for trial in trials if not trial.failures]
    kinds = Counter(kind for trial in failing for kind in {kind for kind, _ in trial.failures})
    misses = Counter(how for trial in failing for how in {miss.split()[0] for miss in trial.misses()})
    errors, warnings = (sum(bool(trial.false_alarms(level)) for trial in harmless) for level in ("error", "warning"))
    print(f"{len(trials)} programs, {sum(trial.program.is_cxx for trial in trials)} in C++")
    print(f"{len(failing)} fail when run ({', '.join(f'{kind} {kinds[kind]}' for kind in EXPLAINED_BY)}); "
          f"{misses['absent']} have a failure with no finding, and {misses['unproven']} one that is only unproven")
    print(f"{len(harmless)} never fail; {errors} get a false error ({errors / max(len(harmless), 1):.1%}), "
          f"and {warnings} a warning")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, required=True, help="the exitlint executable")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=40, help="how many programs")
    parser.add_argument("--max-false", type=float, default=0.02, help="share of harmless programs allowed an error")
    parser.add_argument("--keep", type=Path, help="write each program that was judged wrongly under this folder")
    parser.add_argument("--reduce", action="store_true", help="with --keep, make those programs minimal first")
    parser.add_argument("-j", type=int, default=os.cpu_count() or 1, help="processes at a time")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    seeds = range(args.first, args.first + args.count)
    trials: list[Trial] = []
    with tempfile.TemporaryDirectory(prefix="exitlint-oracle-") as scratch:
        oracle = Oracle(args.tool.resolve(), Path(scratch).resolve(), args.j)
        for start in range(0, len(seeds), BATCH):
            for trial in oracle.judge([generate(seed) for seed in seeds[start:start + BATCH]]):
                trials.append(trial)
                for fault in sorted(trial.faults()):
                    print(f"seed {trial.program.seed}: {fault}", flush=True)
                    if args.keep:
                        keep(oracle.reduce(trial, fault) if args.reduce else trial, fault, args.keep)
    summarise(trials)
    harmless = [trial for trial in trials if not trial.failures]
    false_errors = sum(bool(trial.false_alarms("error")) for trial in harmless)
    return int(any(trial.misses() for trial in trials) or false_errors > args.max_false * len(harmless))


if __name__ == "__main__":
    sys.exit(main())

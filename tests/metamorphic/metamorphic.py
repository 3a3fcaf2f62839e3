#!/usr/bin/env python3
"""Change the cases without changing their meaning, and expect the same findings. See README.md."""
from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from random import Random
from typing import Any, Callable, Dict

TESTS = Path(__file__).resolve().parents[1]
sys.path.append(str(TESTS / "cases"))

from case import NotAnalysed, Variant, build, check, execute, is_outside, load_all, project_of  # noqa: E402
from case import scratch_copy, write_files  # noqa: E402
from known import read_known, surprises  # noqa: E402
from move import reorder, split  # noqa: E402
from pad import pad  # noqa: E402
from rename import rename  # noqa: E402
from subject import Files, Subject  # noqa: E402
from tokens import Origin, render, resolve_macro, tokenise  # noqa: E402
from wrap import wrap  # noqa: E402

Origins = Dict[str, Dict[int, Origin]]

EDITS: dict[str, Callable[[Subject], Files]] = {"rename": rename, "reorder": reorder, "split": split, "wrap": wrap,
                                                "pad": pad}
CHANGES = [*EDITS, "alone"]
DOES_NOT_APPLY = "does not apply"


@dataclass(frozen=True)
class Trial:
    variant: Variant
    change: str
    seed: str

    @property
    def name(self) -> str:
        return f"{self.variant.name} {self.change} {self.seed}"


def subject_of(trial: Trial) -> Subject:
    is_fixed = trial.variant.kind == "fix"
    files = {name: resolve_macro(tokenise(text, name), "FIXED", is_fixed)
             for name, text in trial.variant.files.items() if not is_outside(name)}
    return Subject(trial.variant, files, trial.seed)


def with_files(variant: Variant, files: Files) -> tuple[Variant, Origins]:
    rendered = {name: render(tokens) for name, tokens in files.items()}
    outside = {name: text for name, text in variant.files.items() if is_outside(name)}
    texts = {**{name: text for name, (text, _) in rendered.items()}, **outside}
    return replace(variant, files=dict(sorted(texts.items()))), {name: lines for name, (_, lines) in rendered.items()}


def describe(finding: Any, origins: Origins) -> str:
    """Its rule, its level, and the line of the case that it stands on. One that stands for several may choose any."""
    at = finding["location"]
    file, line = origins.get(at["file"], {}).get(at["line"]) or (at["file"], 0)
    place = f"{file}:{line}" if finding["count"] == 1 else "several places"
    return f"{finding['rule']} {finding['level']} at {place}"


def findings_of(tool: Path, variant: Variant, origins: Origins) -> Counter[str]:
    with project_of(variant) as root:
        return Counter(describe(finding, origins) for finding in check(tool, root, "json")[1]["findings"])


def difference(before: Counter[str], after: Counter[str]) -> str:
    return "; ".join([*(f"loses {text}" for text in sorted(before - after)),
                      *(f"gains {text}" for text in sorted(after - before))])


def run_each_rule_alone(tool: Path, variant: Variant) -> str:
    """Here the whole finding must be the same, story and all."""
    listing = subprocess.run([str(tool), "explain"], capture_output=True, text=True, check=True).stdout
    with project_of(variant) as root:
        together = check(tool, root, "json")[1]["findings"]
        differing = [rule for rule in (line.split()[0] for line in listing.splitlines())
                     if check(tool, root, "json", f"-all,{rule}")[1]["findings"]
                     != [finding for finding in together if finding["rule"] == rule]]
    return f"{', '.join(differing)} differs" if differing else ""


def compiles(variant: Variant) -> bool:
    with scratch_copy(variant.files) as root:
        return not build(variant, root)


def compare(tool: Path, before: Counter[str], changed: Variant, origins: Origins) -> str:
    try:
        return difference(before, findings_of(tool, changed, origins))
    except NotAnalysed as error:
        return f"not analysed: {error}" if compiles(changed) else DOES_NOT_APPLY


def prove(changed: Variant) -> str:
    ending = execute(changed)
    if ending.startswith("no build"):
        return DOES_NOT_APPLY
    return "" if ending == changed.fails else f"should fail '{changed.fails}', got '{ending}'"


def run_trial(args: argparse.Namespace, trial: Trial, before: Counter[str]) -> str:
    """How the findings differ, or "" if they do not."""
    if trial.change == "alone":
        return DOES_NOT_APPLY if args.prove else run_each_rule_alone(args.tool, trial.variant)
    subject = subject_of(trial)
    files = EDITS[trial.change](subject)
    if files == subject.files:
        return DOES_NOT_APPLY
    changed, origins = with_files(trial.variant, files)
    if args.keep:
        write_files(args.keep / trial.name.replace(" ", "-"), changed.files)
    return prove(changed) if args.prove else compare(args.tool, before, changed, origins)


def run_trials(args: argparse.Namespace, trials: list[Trial]) -> list[str]:
    """For trials of one variant, which share its findings."""
    original = with_files(trials[0].variant, subject_of(trials[0]).files)
    try:
        before = Counter[str]() if args.prove else findings_of(args.tool, *original)
    except NotAnalysed:
        return [DOES_NOT_APPLY] * len(trials)
    return [run_trial(args, trial, before) for trial in trials]


def choose_trials(args: argparse.Namespace, known: dict[str, str]) -> list[Trial]:
    """A share of this seed's trials, and all that are known to differ. A new case leaves the others' chances alone."""
    variants = load_all([TESTS / "cases", TESTS / "known-wrong"], args.names)
    seeds = sorted({args.seed, *(name.split()[-1] for name in known)})
    changes = args.change or CHANGES
    trials = [Trial(variant, change, seed) for variant in variants for change in changes for seed in seeds]
    return [trial for trial in trials
            if trial.name in known or (trial.seed == args.seed and Random(trial.name).random() < args.share)]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--tool", type=lambda name: Path(shutil.which(name) or name).resolve(), help="the analyser")
    mode.add_argument("--prove", action="store_true", help="run the changed programs, which must end as before")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--share", type=float, default=1, help="the share of the trials to run")
    parser.add_argument("--change", action="append", choices=CHANGES, help="only this change; may be repeated")
    parser.add_argument("--keep", type=Path, help="write each changed program into this folder")
    parser.add_argument("-j", type=int, default=os.cpu_count(), help="trials at a time")
    parser.add_argument("names", nargs="*", help="only these cases")
    return parser.parse_args()


def run_all(args: argparse.Namespace, trials: list[Trial]) -> dict[str, str]:
    groups = [list(group) for _, group in groupby(trials, lambda trial: trial.variant.name)]
    with ProcessPoolExecutor(args.j) as pool:
        results = [result for group in pool.map(partial(run_trials, args), groups) for result in group]
    return {trial.name: result for trial, result in zip(trials, results)}


def count_trials(change: str, results: list[str]) -> bool:
    """Prints the counts, and says whether the change still applies widely enough to be a test."""
    done = [result for result in results if result != DOES_NOT_APPLY]
    print(f"{change:8} applied to {len(done)} of {len(results)}, and {sum(map(bool, done))} differ")
    return len(done) * 2 >= len(results)


def main() -> int:
    args = parse_arguments()
    known = {} if args.prove else read_known(Path(__file__).parent / "known.txt")
    trials = choose_trials(args, known)
    results = run_all(args, trials)
    complaints = surprises({name: r for name, r in results.items() if r != DOES_NOT_APPLY or name in known}, known)
    if not args.names and not args.change:
        complaints += [f"{name}: is listed, but there is no such trial" for name in known if name not in results]
    for change in args.change or (EDITS if args.prove else CHANGES):
        if not count_trials(change, [results[t.name] for t in trials if t.change == change]) and not args.names:
            complaints.append(f"{change}: applies to less than half of the cases")
    for complaint in complaints:
        print(complaint)
    return 1 if complaints else 0


if __name__ == "__main__":
    sys.exit(main())

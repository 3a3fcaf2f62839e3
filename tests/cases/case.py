"""A case as README.md describes it, and the two things to do with one: run it, and analyse it."""
from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator

HANG_SECONDS = 3
TOOL_SECONDS = 120
UNIT_SUFFIXES = (".c", ".cpp")
SOURCE_SUFFIXES = (*UNIT_SUFFIXES, ".h", ".hpp")


@dataclass(frozen=True)
class Variant:
    """A case's bug, its fix, or a look-alike. Units are compiled in the order of `files`."""

    case: str
    kind: str
    rule: str
    fails: str
    flags: list[str]
    files: dict[str, str]
    is_lowered: bool = False
    drivers: tuple[str, str] = ("cc", "c++")

    @property
    def name(self) -> str:
        return f"{self.case}/{self.kind}"

    def units(self) -> list[str]:
        return [name for name in self.files if name.endswith(UNIT_SUFFIXES)]

    def marks(self) -> set[tuple[str, int]]:
        return {(name, number) for name, text in self.files.items()
                for number, line in enumerate(text.splitlines(), 1) if "// HERE" in line}

    def compiler(self, unit: str) -> list[str]:
        is_c = unit.endswith(".c")
        flags = [f for f in self.flags if not f.startswith("-std=") or ("++" in f) != is_c]
        driver = [self.drivers[0], "-std=gnu11"] if is_c else [self.drivers[1], "-std=gnu++17"]
        return [*driver, "-D_GNU_SOURCE", "-pthread", "-fPIC", "-I.", *flags]

    def command(self, unit: str) -> list[str]:
        return [*self.compiler(unit), "-c", unit, "-o", object_of(unit)]


class NotAnalysed(Exception):
    """The analyser did not understand all of the code."""


def is_outside(name: str) -> bool:
    return Path(name).name.startswith("outside") and name.endswith(UNIT_SUFFIXES)


def is_plugin(unit: str) -> bool:
    return Path(unit).name.startswith("plugin")


def object_of(unit: str) -> str:
    """Where CMake would put the object file: the path names the target."""
    return f"CMakeFiles/{'plugin' if is_plugin(unit) else 'program'}.dir/{unit}.o"


def case_folders(top: Path) -> list[Path]:
    """A folder with sources is a case, and one with none is a set of cases."""
    if any(path.suffix in SOURCE_SUFFIXES for path in top.iterdir()):
        return [top]
    return [case for child in sorted(top.iterdir()) if child.is_dir() for case in case_folders(child)]


def load(folder: Path) -> list[Variant]:
    files = {str(path.relative_to(folder)): path.read_text() for path in sorted(folder.rglob("*")) if path.is_file()}
    header = dict(re.findall(r"(?m)^// (rule|fails|flags|verdict): *(.*\S)", "\n".join(files.values())))
    if "rule" not in header or header.get("fails") not in ("hang", "crash", "status", "never"):
        sys.exit(f"{folder}: needs '// rule:' and '// fails: hang|crash|status|never'")

    def variant(kind: str, fails: str, *defines: str) -> Variant:
        return Variant(folder.name, kind, header["rule"], fails, [*header.get("flags", "").split(), *defines], files,
                       header.get("verdict") == "plausible")

    is_harmless = header["fails"] == "never"
    first = variant("look-alike" if is_harmless else "bug", header["fails"])
    if is_harmless == bool(first.marks()):
        sys.exit(f"{folder}: a bug needs a '// HERE' mark and a look-alike has none")
    return [first] if is_harmless else [first, variant("fix", "never", "-DFIXED")]


def load_all(tops: list[Path], names: list[str]) -> list[Variant]:
    """The variants of the named cases, or of all."""
    folders = [folder for top in tops for folder in case_folders(top) if not names or folder.name in names]
    if absent := set(names) - {folder.name for folder in folders}:
        sys.exit(f"no such case: {', '.join(sorted(absent))}")
    return [variant for folder in folders for variant in load(folder)]


def tool_path(name: str) -> Path:
    return Path(shutil.which(name) or name).resolve()


def add_selection(parser: argparse.ArgumentParser) -> None:
    """Adds the arguments that `selected` reads."""
    parser.add_argument("--cases", type=Path, default=Path(__file__).parent, help="the folder of cases")
    parser.add_argument("--rule", action="append", help="only this rule's cases; may be repeated")
    parser.add_argument("-j", type=int, default=os.cpu_count(), help="variants at a time")
    parser.add_argument("names", nargs="*", help="only these cases")


def selected(args: argparse.Namespace) -> list[Variant]:
    variants = [v for v in load_all([args.cases], args.names) if not args.rule or v.rule in args.rule]
    if unknown := set(args.rule or []) - {v.rule for v in variants}:
        sys.exit(f"no case for: {', '.join(sorted(unknown))}")
    if not variants:
        sys.exit("no cases")
    return variants


def write_files(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


@contextmanager
def scratch_copy(files: dict[str, str]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        write_files(root, files)
        yield root


def build(variant: Variant, root: Path) -> str:
    """The compiler's complaint, or "" once ./program exists."""
    plugin = [object_of(unit) for unit in variant.units() if is_plugin(unit)]
    program = [object_of(unit) for unit in variant.units() if not is_plugin(unit)]
    for path in plugin + program:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
    steps = [variant.command(unit) for unit in variant.units()]
    if plugin:
        steps.append([variant.drivers[1], "-shared", "-pthread", *plugin, "-o", "plugin.so"])
    steps.append([variant.drivers[1], "-pthread", "-rdynamic", *program, "-ldl", "-o", "program"])
    for step in steps:
        built = subprocess.run(step, cwd=root, capture_output=True, text=True)
        if built.returncode:
            return f"no build: {built.stderr[:400]}"
    return ""


def execute(variant: Variant) -> str:
    """Builds and runs it, and says how it ended, in the words of `// fails:`."""
    with scratch_copy(variant.files) as root:
        if complaint := build(variant, root):
            return complaint
        child = subprocess.Popen(["./program"], cwd=root, start_new_session=True, stdin=subprocess.DEVNULL,
                                 stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            status = child.wait(HANG_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()
            return "hang"
        return "never" if status == 0 else "crash" if status < 0 else "status"


@contextmanager
def project_of(variant: Variant) -> Iterator[Path]:
    """What the analyser sees: a compile database, and neither a label nor an outside file."""
    seen = {name: re.sub(r"// (HERE|rule:|fails:|verdict:).*", "", text)
            for name, text in variant.files.items() if not is_outside(name)}
    with scratch_copy(seen) as root:
        entries = [{"directory": str(root), "file": unit, "arguments": variant.command(unit)}
                   for unit in variant.units() if unit in seen]
        (root / "compile_commands.json").write_text(json.dumps(entries))
        yield root


def check(tool: Path, root: Path, form: str, rules: str = "all") -> tuple[int, Any]:
    """The status and the report of `exitlint check`, with the engine's invariants checked, from one worker."""
    run = subprocess.run([str(tool), "check", "-p", ".", "--db", "facts.db", "--rule", rules, "--strict", "--min-level",
                          "note", "--format", form, "-j1"], cwd=root, env={**os.environ, "EXITLINT_ASSERT": "1"},
                         capture_output=True, text=True, errors="replace", timeout=TOOL_SECONDS)
    if run.returncode == 2:
        raise NotAnalysed(run.stderr.strip().splitlines()[-1])
    if run.returncode not in (0, 1):
        raise RuntimeError(f"exitlint ended with status {run.returncode}:\n{run.stderr}")
    return run.returncode, json.loads(run.stdout)

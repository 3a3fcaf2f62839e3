"""A scratch copy of a project, which the benchmark may edit."""
from __future__ import annotations

import json
import os
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

SOURCE_SUFFIXES = {".c", ".cc", ".cpp", ".cxx", ".c++", ".C"}
LAUNCHERS = {"ccache", "sccache", "distcc"}
# CMake's cache would name the original as the project's root.
NOT_COPIED = shutil.ignore_patterns(".git", ".exitlint", "CMakeCache.txt", "*.o", "*.a", "*.so", "*.so.*", "*.gch",
                                    "*.pch")
# It needs no header, and means the same in C and C++.
NEW_EXIT = b'{ extern void edited_exit(int) __asm__("exit"); extern int edited; if (edited) edited_exit(1); }'


@dataclass
class Command:
    directory: Path
    file: Path
    words: list[str]


def read_commands(where: Path, pattern: str) -> list[Command]:
    """The C and C++ commands of a compile database whose source's path matches the pattern."""
    path = where / "compile_commands.json" if where.is_dir() else where
    commands = []
    for entry in json.loads(path.read_text(encoding="utf-8-sig", errors="surrogateescape")):
        directory = Path(os.path.abspath(path.parent / entry["directory"]))
        file = Path(os.path.abspath(directory / entry["file"]))
        words = entry.get("arguments") or shlex.split(entry["command"])
        while Path(words[0]).name in LAUNCHERS:
            words = words[1:]
        if file.suffix in SOURCE_SUFFIXES and re.search(pattern, str(file)):
            commands.append(Command(directory, file, words))
    return commands


def common_folder(commands: list[Command]) -> Path:
    return Path(os.path.commonpath([folder for command in commands
                                    for folder in (command.directory, command.file.parent)]))


class Scratch:
    """Copies `root` to `folder`, and points the commands at the copy."""

    def __init__(self, commands: list[Command], root: Path, folder: Path) -> None:
        self.folder = folder
        shutil.copytree(root, folder, symlinks=True, ignore=NOT_COPIED)
        (folder / ".git").mkdir()  # which makes the copy exitlint's project root

        def moved(text: str | Path) -> str:
            return re.sub(re.escape(str(root)) + r"(?![\w.-])", lambda _: str(folder), str(text))

        self.commands = [Command(Path(moved(command.directory)), Path(moved(command.file)),
                                 [command.words[0], *map(moved, command.words[1:])]) for command in commands]
        entries = [{"directory": str(command.directory), "file": str(command.file), "arguments": command.words}
                   for command in self.commands]
        (folder / "compile_commands.json").unlink(missing_ok=True)
        (folder / "compile_commands.json").write_text(json.dumps(entries))

    def touch_all(self) -> None:
        for path in self.folder.rglob("*"):
            os.utime(path, follow_symlinks=False)


def write_project(folder: Path, texts: dict[str, str]) -> None:
    """Writes files, and a compile_commands.json for those that are sources."""
    folder.mkdir()
    for name, text in texts.items():
        (folder / name).write_text(text)
    entries = [{"directory": str(folder), "file": name, "arguments": ["cc", "-c", name]}
               for name in texts if Path(name).suffix in SOURCE_SUFFIXES]
    (folder / "compile_commands.json").write_text(json.dumps(entries))


def require_scratch(path: Path, scratch: Path) -> None:
    if scratch not in path.resolve().parents:
        raise SystemExit(f"{path} lies outside the scratch copy; name a folder that holds it with --root")


def add_exit(path: Path, first_line: int, last_line: int, scratch: Path) -> bool:
    """Lets the function on these lines exit under a new flag, which changes its summary. False if no line opens it."""
    require_scratch(path, scratch)
    lines = path.read_bytes().split(b"\n")
    for number in range(first_line - 1, last_line - 1):
        if lines[number].rstrip().endswith(b"{"):
            lines.insert(number + 1, NEW_EXIT)
            path.write_bytes(b"\n".join(lines))
            return True
    return False


def edit(path: Path, scratch: Path) -> None:
    """Moves every line of a file down by one, which changes all the facts that it holds."""
    require_scratch(path, scratch)
    path.write_bytes(b"/* edited */\n" + path.read_bytes().removeprefix(b"\xef\xbb\xbf"))

"""What a commit brings, going by two full reports. It shares nothing with the gate, which it is there to check."""
from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any, Callable, Mapping

LEVELS = ["note", "warning", "error"]
Reader = Callable[[str], list[str]]  # the lines of a file in one commit; none if that lacks it


@dataclass(frozen=True)
class Finding:
    rule: str
    file: str
    function: str
    signature: str
    subject: str
    line: int
    level: int
    exceptions: frozenset[str]
    count: int
    places: tuple[str, ...]  # the text of each one's line, without blanks

    def name(self) -> tuple[str, ...]:
        return self.rule, self.file, self.function, self.signature, self.subject

    def __str__(self) -> str:
        return f"{LEVELS[self.level]} {self.rule} {self.file}:{self.line} {self.function} {self.subject}"


@dataclass
class Difference:
    new: list[Finding] = field(default_factory=list)  # new or worse
    followed: list[tuple[Finding, Finding]] = field(default_factory=list)  # old, under another name or wording


def read_findings(report: Any, read: Reader) -> list[Finding]:
    def text(place: Any) -> str:
        return "".join("".join(read(place["file"])[place["line"] - 1:place["line"]]).split())

    return [Finding(found["rule"], found["location"]["file"], found["function"] or "", found.get("signature") or "",
                    found["subject"] or "", found["location"]["line"], LEVELS.index(found["level"]),
                    frozenset(found.get("exceptions", [])), found["count"],
                    tuple(text(step["location"]) for step in [found, *found["other_places"]]))
            for found in report["findings"]]


def is_no_worse(old: Finding, now: Finding) -> bool:
    return now.level <= old.level and now.exceptions <= old.exceptions and now.count <= old.count


def is_same(old: Finding, now: Finding) -> bool:
    return old.name() == now.name() and not Counter(now.places) - Counter(old.places)


def last_word(name: str) -> str:
    return str(re.findall(r"\w+", f"_ {name}")[-1])


def compare(before: list[Finding], after: list[Finding], renames: Mapping[str, str], read: Reader) -> Difference:
    """`renames` gives the new path of a file, and `read` the files as they are after the commit."""
    def is_gone(name: str, old: Finding) -> bool:
        """Whether the file no longer has the function or lock, other than in a call."""
        return not any(re.search(rf"\b{last_word(name)}\b(?!\(.*;)", line) for line in read(old.file))

    def is_followed(old: Finding, now: Finding) -> bool:
        same_function, same_subject = old.function == now.function, old.subject == now.subject
        return (old.rule == now.rule and (same_function or same_subject)
                and (same_function and old.file == now.file or is_gone(old.function, old))
                and (same_subject or is_gone(old.subject, old)))

    left = [replace(old, file=renames.get(old.file, old.file)) for old in before]
    difference = Difference(new=list(after))
    for matches in is_same, is_followed:
        for now in list(difference.new):
            old = next((old for old in left if is_no_worse(old, now) and matches(old, now)), None)
            if old:
                left.remove(old)
                difference.new.remove(now)
                if matches is is_followed and now.level:
                    difference.followed.append((old, now))
    difference.new = [now for now in difference.new if now.level]
    return difference

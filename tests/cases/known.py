"""Lists of what the analyser is known to get wrong. Each line is `NAME: what goes wrong`, or a # comment."""
from __future__ import annotations

from pathlib import Path


def read_known(path: Path) -> dict[str, str]:
    lines = [line for line in path.read_text().splitlines() if line and not line.startswith("#")]
    return {name: wrong for name, _, wrong in (line.partition(": ") for line in lines)}


def surprises(results: dict[str, str], known: dict[str, str]) -> list[str]:
    """One line for each result that is not as known. A result is what went wrong, or "" if nothing did."""
    return [f"{name}: {wrong or 'now right; take it off the list'}"
            + (f" (listed as: {known[name]})" if name in known else "")
            for name, wrong in results.items() if wrong != known.get(name, "")]

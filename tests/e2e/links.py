"""Checks the relative links, images and anchors of Markdown pages, as GitHub renders them."""
from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import Iterable, Iterator
from urllib.parse import unquote, urlsplit

FENCED = re.compile(r"(?ms)^ *```.*?^ *```")
CODE_SPAN = re.compile(r"(`+).+?\1", re.DOTALL)
TARGET = re.compile(r"(?m)\]\(([^)\s]*)|^\[[^\]]+\]: +(\S+)|\b(?:href|src)=\"([^\"]*)")


def prose(page: Path) -> str:
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def targets(page: Path) -> list[str]:
    return ["".join(groups) for groups in TARGET.findall(CODE_SPAN.sub("", prose(page)))]


def anchors(page: Path) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for heading in re.findall(r"(?m)^#+ +(.*\S)", prose(page)):
        text = re.sub(r"\]\([^)]*\)", "", heading)
        name = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
        yield f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1


def leads_somewhere(top: Path, page: Path, target: str) -> bool:
    parts = urlsplit(target)
    if parts.scheme:
        return True
    path = ((page.parent / unquote(parts.path)) if parts.path else page).resolve()
    if not path.exists() or not path.is_relative_to(top.resolve()):
        return False
    return not parts.fragment or (path.suffix == ".md" and parts.fragment in anchors(path))


def broken_links(top: Path, pages: Iterable[Path]) -> list[str]:
    """Each link of the pages that leads to nothing, or out of the folder `top`, as `PAGE: TARGET`."""
    return [f"{page.relative_to(top)}: {target}" for page in sorted(pages) for target in targets(page)
            if not leads_somewhere(top, page, target)]

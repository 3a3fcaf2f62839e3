"""As much of C and C++ as the changes need: tokens that remember their line, and a file's top-level items."""
from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Iterable, Optional, Tuple

Origin = Optional[Tuple[str, int]]  # the file and line that a token stands for; None for one that was added

TOKEN = re.compile(r"""
      (?P<directive> ^[ \t]*\#(?:.*\\\n)*.* )
    | (?P<comment>   //.* | /\*(?s:.*?)\*/ )
    | (?P<literal>   R"(?P<fence>\w*)\((?s:.*?)\)(?P=fence)" | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' | \d[\w.']* )
    | (?P<word>      \w+ )
    | (?P<space>     \n | [^\S\n]+ )
    | (?P<sign>      :: | -> | [=!<>]= | . )
""", re.VERBOSE | re.MULTILINE)
OPENERS, CLOSERS = ("(", "[", "{"), (")", "]", "}")
AFTER_PARAMETERS = (")", "const", "noexcept", "override")


@dataclass(frozen=True)
class Token:
    kind: str
    text: str
    origin: Origin = None
    space: str = " "  # what precedes it


@dataclass
class Item:
    """A directive, a declaration, a function's definition, or the start or end of a namespace or linkage block."""

    kind: str
    tokens: list[Token]
    body: int = 0  # where a function's opening brace is

    @property
    def head(self) -> list[Token]:
        return self.tokens[:self.body]


def texts(tokens: Iterable[Token]) -> list[str]:
    return [token.text for token in tokens]


def tokenise(text: str, file: str = "") -> list[Token]:
    tokens: list[Token] = []
    line, space = 1, ""
    for match in TOKEN.finditer(text):
        kind = match.lastgroup or ""
        if kind in ("space", "comment"):
            space += match[0] if kind == "space" else " "
        else:
            tokens.append(Token(kind, match[0], (file, line) if file else None, space))
            space = ""
        line += match[0].count("\n")
    return tokens


def added(text: str, origin: Origin = None) -> list[Token]:
    return [Token(token.kind, token.text, origin, token.space or " ") for token in tokenise(text)]


def render(tokens: list[Token]) -> tuple[str, dict[int, Origin]]:
    """The text, in which no line mixes two origins, and the origin of each line."""
    parts: list[str] = []
    origins: dict[int, Origin] = {}
    line, last_kind = 1, ""
    for token in tokens:
        is_elsewhere = token.origin is not None and origins.get(line, token.origin) != token.origin
        starts_line = is_elsewhere or "directive" in (token.kind, last_kind)
        space = "\n" if starts_line and "\n" not in token.space else token.space
        line += space.count("\n")
        if token.origin:
            origins[line] = token.origin
        parts += [space, token.text]
        line, last_kind = line + token.text.count("\n"), token.kind
    return "".join(parts) + "\n", origins


def resolve_macro(tokens: list[Token], name: str, is_defined: bool) -> list[Token]:
    """Keeps one side of each `#ifdef name` and `#ifndef name`."""
    kept: list[Token] = []
    open_sides: list[bool | None] = []  # whether the side is kept; None for another macro's conditional
    for token in tokens:
        words = re.findall(r"\w+", token.text) if token.kind == "directive" else []
        verb = words[0] if words else ""
        if verb.startswith("if"):
            open_sides.append((verb == "ifdef") == is_defined if words[1:2] == [name] else None)
        is_ours = (verb.startswith("if") or verb in ("else", "endif")) and open_sides[-1] is not None
        if is_ours and verb == "else":
            open_sides[-1] = not open_sides[-1]
        if not is_ours and False not in open_sides:
            kept.append(token)
        if verb == "endif":
            open_sides.pop()
    return kept


def partner(tokens: list[Token], index: int) -> int:
    """Where the bracket at `index` is closed, or was opened."""
    step, depth = 1 if tokens[index].text in OPENERS else -1, 0
    while True:
        depth += (tokens[index].text in OPENERS) - (tokens[index].text in CLOSERS)
        if depth == 0:
            return index
        index += step


def outermost(tokens: list[Token]) -> list[int]:
    """The places of the tokens that no bracket encloses, with the opening brackets themselves."""
    places, index = [], 0
    while index < len(tokens):
        places.append(index)
        index = partner(tokens, index) + 1 if tokens[index].text in OPENERS else index + 1
    return places


def opens_scope(head: list[Token]) -> bool:
    return texts(head[:1]) == ["namespace"] or (len(head) == 2 and head[0].text == "extern")


def opens_function(head: list[Token]) -> bool:
    outer = [head[place].text for place in outermost(head)]
    is_initialised = "=" in outer and "operator" not in outer
    return "(" in outer and not is_initialised and head[-1].text in (*AFTER_PARAMETERS, "}", "try")


def function_end(tokens: list[Token], body: int) -> int:
    end = partner(tokens, body) + 1
    while texts(tokens[end:end + 1]) == ["catch"]:
        end = partner(tokens, partner(tokens, end + 1) + 1) + 1
    return end


def next_item(tokens: list[Token], start: int) -> Item:
    if tokens[start].kind == "directive" or tokens[start].text == "}":
        return Item("directive" if tokens[start].kind == "directive" else "end", tokens[start:start + 1])
    at = start
    while at < len(tokens) and tokens[at].text != ";":
        if tokens[at].text == "{" and opens_scope(tokens[start:at]):
            return Item("start", tokens[start:at + 1])
        if tokens[at].text == "{" and opens_function(tokens[start:at]):
            return Item("function", tokens[start:function_end(tokens, at)], at - start)
        at = partner(tokens, at) + 1 if tokens[at].text in OPENERS else at + 1
    return Item("declaration", tokens[start:at + 1])


def items_of(tokens: list[Token]) -> list[Item]:
    items: list[Item] = []
    start = 0
    while start < len(tokens):
        items.append(next_item(tokens, start))
        start += len(items[-1].tokens)
    return items


def body_braces(tokens: list[Token]) -> list[int]:
    """The opening braces of functions and lambdas, wherever they are."""
    braces = []
    for index, token in enumerate(tokens):
        if token.text != "{" or tokens[index - 1].text not in AFTER_PARAMETERS:
            continue
        close = index - 1
        while tokens[close].text in AFTER_PARAMETERS[1:]:
            close -= 1
        name = tokens[partner(tokens, close) - 1]
        is_statement = name.text in ("if", "constexpr", "for", "while", "switch", "catch", "return")
        if tokens[close].text == ")" and (name.kind == "word" or name.text in (")", "]")) and not is_statement:
            braces.append(index)
    return braces


def flatten(items: list[Item]) -> list[Token]:
    return [token for item in items for token in item.tokens]


def name_place(head: list[Token]) -> int:
    """Where a function's name is."""
    return next(place - 1 for place in outermost(head)
                if head[place].text == "(" and head[place - 1].text != "__attribute__")

"""Moves the definitions of functions: within their unit, or to a new one."""
from __future__ import annotations

from random import Random
from typing import NamedTuple, Sequence

from case import UNIT_SUFFIXES
from subject import Files, Subject, words_in
from tokens import Item, Token, added, flatten, items_of, name_place, outermost, texts

IMMOVABLE = {"__attribute__", "template", "constexpr", "inline", "auto", "try", "="}
HIDDEN = added('__attribute__((visibility("hidden")))')


class CannotSplit(Exception):
    pass


class Division(NamedTuple):
    """What an item leaves in the new header, in its own unit, and in the new unit."""

    header: Sequence[Token] = ()
    first: Sequence[Token] = ()
    second: Sequence[Token] = ()


def is_movable(item: Item) -> bool:
    """The order of constructor functions has a meaning, and some definitions must precede their use."""
    return item.kind == "function" and not IMMOVABLE & set(texts(item.head))


def prototype(function: Item) -> list[Token]:
    """Empty for a method, which has one in its class."""
    words = texts(function.head)
    name = words.index("operator") if "operator" in words else name_place(function.head)
    is_method = "::" in words[max(name - 1 - (words[name - 1] == "~"), 0):name]
    return [] if is_method else [*function.head, *added(";")]


def move_definitions(tokens: list[Token], random: Random) -> list[Token]:
    result: list[Token] = []
    waiting: list[list[Item]] = [[]]  # for each open scope

    def close_scope() -> None:
        moved = waiting.pop()
        random.shuffle(moved)
        result.extend(flatten(moved))

    for item in items_of(tokens):
        if item.kind == "start":
            waiting.append([])
        elif item.kind == "end":
            close_scope()
        if is_movable(item):
            waiting[-1].append(item)
        result.extend(prototype(item) if is_movable(item) else item.tokens)
    close_scope()
    return result


def reorder(subject: Subject) -> Files:
    """Shuffles the definitions in each unit. The engine takes units by a hash of their names, so those change too."""
    files = {name: tokens for name, tokens in subject.files.items() if not name.endswith(UNIT_SUFFIXES)}
    for unit in (name for name in subject.files if name.endswith(UNIT_SUFFIXES)):
        random = subject.random(unit)
        files[unit.replace(".c", f"-{random.getrandbits(16):04x}.c")] = move_definitions(subject.files[unit], random)
    return files


def shared(tokens: list[Token]) -> list[Token]:
    """What was static is hidden, so that other units can reach it and a library exports no more than it did."""
    outer = outermost(tokens)
    return [new for place, token in enumerate(tokens)
            for new in (HIDDEN if token.text == "static" and place in outer else [token])]


def without_initialisers(declaration: list[Token]) -> list[Token]:
    outer = outermost(declaration)
    kept: list[Token] = []
    is_skipping = False
    for place, end in zip(outer, [*outer[1:], len(declaration)]):
        text, is_pointer = declaration[place].text, texts(declaration[place + 1:place + 2]) == ["*"]
        is_declarator = text == "(" and (is_pointer or declaration[place - 1].text == ")")
        is_skipping = text in ("=", "{", "(") and not is_declarator or is_skipping and text not in (",", ";")
        kept += [] if is_skipping else declaration[place:end]
    return kept


def defines_variable(declaration: list[Token], functions: set[str]) -> bool:
    """Constants do not count: each unit may have its own."""
    words = [declaration[place].text for place in outermost(declaration)]
    if words[0] in ("typedef", "using", "template", "extern", "static_assert", ";") or "constexpr" in words:
        return False
    if {"struct", "class", "union", "enum"} & set(words) and "=" not in words and ("{" in words or len(words) == 3):
        if "{" in words and words[-2] != "{":
            raise CannotSplit  # a type and a variable at once
        return False
    if words.count("(") - words.count("__attribute__") != 1 or "=" in words:
        return not ("const" in words and words[-3:-2] == ["="] and "int" in words)
    return "static" in words and declaration[name_place(declaration)].text not in functions


def stays_as_it_is(function: Item, unit_words: list[str]) -> bool:
    """A static function that nothing names is never emitted, and a hidden one would be."""
    head = texts(function.head)
    is_unused = "static" in head and unit_words.count(head[name_place(function.head)]) == 1
    return is_unused or "__attribute__" in head


def divide_function(item: Item, unit_words: list[str], random: Random) -> Division:
    if stays_as_it_is(item, unit_words):
        return Division(first=item.tokens)
    if not is_movable(item):
        return Division(header=item.tokens)
    if random.random() < 0.5:
        return Division(header=shared(prototype(item)), second=shared(item.tokens))
    return Division(header=shared(prototype(item)), first=shared(item.tokens))


def divide_other(item: Item, functions: set[str]) -> Division:
    """Variables stay in their unit, and so in their order."""
    tokens = item.tokens
    if item.kind in ("start", "end") or "#if" in tokens[0].text:
        raise CannotSplit
    if item.kind == "declaration" and defines_variable(tokens, functions):
        if "auto" in texts(tokens) or "::" in texts(without_initialisers(tokens)[-3:-2]):
            raise CannotSplit
        return Division(header=[*added("extern"), *shared(without_initialisers(tokens))], first=shared(tokens))
    is_prototype = functions & {tokens[place].text for place in outermost(tokens)}
    return Division(header=shared(tokens) if is_prototype else tokens)


def split_unit(subject: Subject, unit: str) -> Files:
    items = items_of(subject.files[unit])
    words = words_in(" ".join(texts(subject.files[unit])))
    functions = {item.head[name_place(item.head)].text for item in items if is_movable(item)}
    random = subject.random(unit)
    parts = [divide_function(item, words, random) if item.kind == "function" else divide_other(item, functions)
             for item in items]
    stem, _, suffix = unit.rpartition(".")
    include = Token("directive", f'#include "{stem.rpartition("/")[2]}-split.h"')
    return {f"{stem}-split.h": [token for part in parts for token in part.header],
            unit: [include, *(token for part in parts for token in part.first)],
            f"{stem}-split.{suffix}": [include, *(token for part in parts for token in part.second)]}


def split(subject: Subject) -> Files:
    """Moves half of the functions of the largest unit that allows it to a new one, with a header for both."""
    units = [name for name in subject.files if name.endswith(UNIT_SUFFIXES)]
    for unit in sorted(units, key=lambda name: -len(subject.files[name])):
        try:
            return {**subject.files, **split_unit(subject, unit)}
        except CannotSplit:
            continue
    return subject.files

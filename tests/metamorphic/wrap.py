"""Makes half of the calls go through one more function: a static one in C, and a lambda in C++."""
from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from subject import Files, Subject
from tokens import Item, Token, added, body_braces, items_of, name_place, outermost, partner, texts

LIBRARY = """
    int pthread_mutex_lock(pthread_mutex_t *mutex) {}
    int pthread_mutex_unlock(pthread_mutex_t *mutex) {}
    int pthread_mutex_trylock(pthread_mutex_t *mutex) {}
    int pthread_join(pthread_t thread, void **result) {}
    int atexit(void (*handler)(void)) {}
    void exit(int status) {}
    pid_t fork(void) {}
"""
SPECIFIERS = ("static", "inline", "extern", "_Noreturn")
STATEMENT_WORDS = ("if", "for", "while", "switch", "return", "throw", "delete", "static_assert", "asm", "__asm__")


def parameter_names(parameters: list[Token]) -> list[str]:
    commas = [place for place in outermost(parameters) if parameters[place].text == ","]
    names = []
    for start, end in zip([-1, *commas], [*commas, len(parameters)]):
        text = " ".join(texts(parameters[start + 1:end]))
        name = re.search(r"\( \* (\w+) \)|(\w+)(?: \[.*\])?$", text)
        names.append(name[1] or name[2] if name else "...")
    return [] if names in (["void"], ["..."]) and len(parameters) < 2 else names


def wrapper_of(head: list[Token], name: str, call: Token) -> list[Token]:
    """A function that passes its parameters on, on a line that stands for the call. Empty if there can be none."""
    place = name_place(head)
    parameters = head[place + 2:partner(head, place + 1)]
    names = parameter_names(parameters)
    if "..." in names or "__attribute__" in texts(head):
        return []
    result = [text for text in texts(head[:place]) if text not in SPECIFIERS]
    passed = f"{'' if result == ['void'] else 'return'} {call.text}({', '.join(names)});"
    return added(f"static {' '.join(result)} {name}({' '.join(texts(parameters))}) {{ {passed} }}", call.origin)


def known_heads(subject: Subject, unit: str) -> dict[str, list[Token]]:
    """The head of each function that the unit can call, by its name."""
    def heads(tokens: list[Token], with_statics: bool) -> dict[str, list[Token]]:
        return {item.head[name_place(item.head)].text: item.head for item in items_of(tokens)
                if item.kind == "function" and (with_statics or "static" not in texts(item.head))}

    known = heads(added(LIBRARY), True)
    for name, tokens in subject.files.items():
        known.update(heads(tokens, False) if name.endswith(".c") else {})
    return {**known, **heads(subject.files[unit], True)}


def calls_in(item: Item) -> list[int]:
    """The places of the names that a function calls, but for its own and its parameters'."""
    tokens = item.tokens
    return [place for place in range(item.body, len(tokens) - 1)
            if item.kind == "function" and tokens[place + 1].text == "(" and tokens[place - 1].text not in (".", "->")
            and tokens[place].text not in texts(item.head)]


def wrap_c(subject: Subject, unit: str) -> list[Token]:
    known = known_heads(subject, unit)
    result: list[Token] = []
    for item in items_of(subject.files[unit]):
        tokens = list(item.tokens)
        for place in calls_in(item):
            call = tokens[place]
            name = f"through_{call.text}_{len(result)}"
            is_chosen = call.text in known and subject.random(call.origin).random() < 0.5
            if wrapper := wrapper_of(known[call.text], name, call) if is_chosen else []:
                result += wrapper
                tokens[place] = replace(call, text=name)
        result += tokens
    return result


def call_statement_end(tokens: list[Token], start: int) -> int:
    """The place of the semicolon, if a statement such as `pool->drain(true);` starts here. Else 0."""
    if tokens[start - 1].text not in (";", "{", "}", ")", "else") or tokens[start].text in STATEMENT_WORDS:
        return 0
    at = start
    while tokens[at].kind == "word" and tokens[at + 1].text in ("::", ".", "->"):
        at += 2
    if tokens[at].kind != "word" or tokens[at + 1].text != "(" or tokens[at].text.isupper():
        return 0
    end = partner(tokens, at + 1) + 1
    return end if tokens[end].text == ";" else 0


def wrap_cxx(subject: Subject, name: str) -> list[Token]:
    tokens = subject.files[name]
    inside = {place for brace in body_braces(tokens) for place in range(brace + 1, partner(tokens, brace))}
    ends = {start: end for start in inside
            if (end := call_statement_end(tokens, start)) and subject.random(tokens[start].origin).random() < 0.5}
    result: list[Token] = []
    for place, token in enumerate(tokens):
        result += added("[&] {", token.origin) if place in ends else []
        result += [token, *(added("}();") if place in ends.values() else [])]
    return result


def wrap(subject: Subject) -> Files:
    wrappers = {".c": wrap_c, ".cpp": wrap_cxx, ".hpp": wrap_cxx}
    return {name: wrappers[Path(name).suffix](subject, name) if Path(name).suffix in wrappers else tokens
            for name, tokens in subject.files.items()}

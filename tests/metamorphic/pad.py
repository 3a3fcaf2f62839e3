"""Starts each function with stores to a local of its own."""
from __future__ import annotations

from subject import Files, Subject
from tokens import Token, added, body_braces

PAD_STATEMENTS = 70  # more than the engine takes for a wrapper, a small helper or a simple constructor


def pad(subject: Subject) -> Files:
    padding = added("{ int pad = 0; " + "".join(f"pad = {number}; " for number in range(PAD_STATEMENTS)) + "}")

    def padded(tokens: list[Token]) -> list[Token]:
        braces = set(body_braces(tokens))
        return [new for place, token in enumerate(tokens) for new in [token, *(padding if place in braces else [])]]

    return {name: padded(tokens) for name, tokens in subject.files.items()}

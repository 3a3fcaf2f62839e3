"""Gives each of a case's own names a random one."""
from __future__ import annotations

import re
import subprocess
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Callable

from subject import Files, Subject, words_in
from tokens import Token

MODELS = Path(__file__).resolve().parents[2] / "rules/models/builtin"
LANGUAGE_WORDS = """
    alignas alignof asm auto bool break case catch char class const const_cast consteval constexpr constinit continue
    decltype default defined delete do double dynamic_cast else enum explicit extern false final float for friend goto
    if inline int long main mutable namespace new noexcept nullptr operator override private protected public register
    reinterpret_cast restrict return short signed sizeof static static_assert static_cast struct switch template this
    thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile while
    alias cleanup constructor destructor fallthrough format init_priority maybe_unused nodiscard noinline noreturn
    printf unused used visibility weak begin end lock unlock try_lock allocate deallocate value_type
""".split()


@lru_cache(maxsize=None)
def library_words(compiler: tuple[str, ...], includes: str) -> frozenset[str]:
    language = "c" if compiler[0] == "cc" else "c++"
    run = subprocess.run([*compiler, "-E", "-P", "-dD", "-x", language, "-"], input=includes, capture_output=True,
                         text=True, errors="replace", check=True)
    modelled = " ".join(re.findall(r"match: (.*)", "".join(path.read_text() for path in MODELS.glob("*.yml"))))
    return frozenset(words_in(run.stdout) + words_in(modelled) + LANGUAGE_WORDS)


def foreign_words(subject: Subject) -> set[str]:
    """The names that mean something to more than the case's own code, or are looked up by a string."""
    source = "\n".join(subject.variant.files.values())
    includes = "".join(f"#if __has_include({header})\n#include {header}\n#endif\n"
                       for header in sorted(set(re.findall(r"#include (<.*>)", source))))
    unit = max(subject.variant.units(), key=lambda name: name.endswith(".cpp"))
    compiler = tuple(word for word in subject.variant.compiler(unit) if word != "-DFIXED")
    quoted = re.findall(r'"(\w+)"', source)
    in_pragmas = words_in(" ".join(re.findall(r"#pragma .*|.*##.*", source)))
    return {*library_words(compiler, includes), *subject.outside_words(), *quoted, *in_pragmas}


def rename_words(files: Files, new_name: Callable[[str], str]) -> Files:
    def renamed(token: Token) -> Token:
        if token.kind == "word":
            return replace(token, text=new_name(token.text))
        directive = re.match(r"(?s)(\s*#\s*(?:define|undef|ifn?def)\b)(.*)", token.text)
        if not directive:
            return token
        rest = re.sub(r'"(?:\\.|[^"\\])*"|\b[A-Za-z_]\w*', lambda m: m[0] if '"' in m[0] else new_name(m[0]),
                      directive[2])
        return replace(token, text=directive[1] + rest)

    return {name: [renamed(token) for token in tokens] for name, tokens in files.items()}


def rename(subject: Subject) -> Files:
    foreign = foreign_words(subject)
    return rename_words(subject.files, lambda word: word if word in foreign or word.startswith("_")
                        else f"n{subject.random(word).getrandbits(40):010x}")

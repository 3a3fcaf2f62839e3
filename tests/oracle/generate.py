"""Makes a small random program from a seed.

A program is a few functions of one integer, in two files, each calling only later ones, and one or two exit handlers.
main calls the function that its first argument picks, with its second, so every function is run on every value.
"""
from __future__ import annotations

import random
from dataclasses import dataclass, field

MUTEXES = ["lock_a", "lock_b", "box_a.mutex", "box_b.mutex", "lock_recursive"]
RWLOCK = "lock_shared"
EXCEPTIONS = ["Base", "Derived", "Other"]
MAX_DEPTH = 3


@dataclass
class Statement:
    kind: str
    style: str = ""
    subject: str = ""  # a lock, a callee, an exception or a flag
    condition: str = ""
    argument: str = ""
    body: list[Statement] = field(default_factory=list)
    otherwise: list[Statement] = field(default_factory=list)


@dataclass
class Function:
    name: str
    file: int
    body: list[Statement]
    runs_by: str = ""  # for a handler: "atexit", "destructor" or "static"


@dataclass
class Program:
    seed: int
    is_cxx: bool
    uses_std: bool  # std::mutex and its guards, in place of pthread's
    may_leak: bool  # some returns skip their unlocks
    functions: list[Function]
    handlers: list[Function]


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        is_cxx = self.chance(0.25)
        self.program = Program(seed, is_cxx, is_cxx and self.chance(0.2), not is_cxx and self.chance(0.1), [], [])
        self.names = [f"f{i}" for i in range(self.random.randint(3, 6))]
        self.locks = self.random.sample(MUTEXES + ([] if is_cxx else [RWLOCK]), 3)
        self.callees: list[str] = []

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def weighted(self, **weights: float) -> str:
        return self.random.choices(list(weights), list(weights.values()))[0]

    def comparison(self) -> str:
        constant = self.random.randint(0, 3)
        return self.random.choice([f"x == {constant}", f"x == {constant}", f"x != {constant}", f"x < {constant}",
                                   f"x > {constant}", "x", "!x", "x & 1"])

    def condition(self) -> str:
        form = self.weighted(plain=8, both=1, either=1, flag=1)
        if form == "flag":
            return self.random.choice(["flag", "!flag"])
        if form == "plain":
            return self.comparison()
        return f"({self.comparison()}) {'&&' if form == 'both' else '||'} ({self.comparison()})"

    def argument(self) -> str:
        constant = str(self.random.randint(0, 3))
        return self.random.choices(["x", constant, "x + 1", "!x"], [5, 6, 1, 1])[0]

    def hold(self, depth: int, held: list[str]) -> Statement:
        lock = self.random.choice([name for name in self.locks if name not in held] or self.locks)
        if lock == RWLOCK:
            style = self.weighted(read=3, write=2)
        elif self.program.is_cxx:
            style = self.weighted(guard=5, optional_guard=1, try_guard=1, released_guard=1)
        else:
            style = self.weighted(direct=4, wrapper=2, macro=1, cleanup=1, attempt=1, conditional=1)
        return Statement("hold", style, lock, self.comparison(), body=self.block(depth + 1, held + [lock]))

    def call(self) -> Statement:
        indirect = {"virtual": 1.0, "lambda": 1.0, "destructor": 3.0} if self.program.is_cxx else {}
        style = self.weighted(direct=7, field=1, callback=1, **indirect)
        return Statement("call", style, self.random.choice(self.callees), argument=self.argument())

    def leave(self, kind: str) -> Statement:
        """A statement that does not fall through, under a condition so that it does not make the rest dead."""
        if kind == "exit":
            leaving = Statement(kind, self.weighted(exit=4, errx=1, report=3, _exit=1), argument=self.argument())
        elif kind == "throw":
            leaving = Statement(kind, subject=self.random.choice(EXCEPTIONS))
        else:
            leaving = Statement(kind, "leak" if self.program.may_leak and self.chance(0.5) else "")
        return Statement("if", condition=self.condition(), body=[leaving])

    def statement(self, depth: int, held: list[str]) -> Statement:
        nests, cxx = depth < MAX_DEPTH, self.program.is_cxx
        kind = self.weighted(hold=3 * nests, branch=2 * nests, loop=0.4 * nests, switch=0.4 * nests,
                             unlocked=0.7 * (nests and bool(held) and not cxx), call=4 * bool(self.callees),
                             exit=1.2, leave=0.7, flag=0.4, throw=2.2 * cxx, catch=1.2 * (cxx and nests))
        if kind == "hold":
            return self.hold(depth, held)
        if kind == "call":
            return self.call()
        if kind in ("exit", "throw", "leave"):
            return self.leave("return" if kind == "leave" else kind)
        if kind == "flag":
            return Statement(kind, argument=self.random.choice("01"))
        body = self.block(depth + 1, held)
        otherwise = self.block(depth + 1, held) if kind in ("branch", "switch") and self.chance(0.4) else []
        if kind == "catch":
            style = self.weighted(swallow=4, rethrow=1)
            return Statement(kind, style, self.random.choice([*EXCEPTIONS, "..."]), body=body)
        return Statement("if" if kind == "branch" else kind, condition=self.condition(),
                         argument=str(self.random.randint(0, 3)), body=body, otherwise=otherwise)

    def block(self, depth: int, held: list[str]) -> list[Statement]:
        return [self.statement(depth, held) for _ in range(self.random.choice([1, 1, 2] if depth else [1, 2, 2]))]

    def handler(self, name: str) -> Function:
        self.callees = self.names[-2:]
        body = [self.hold(MAX_DEPTH, []) if self.chance(0.7) else self.call()]
        body[0].body = body[0].body if self.chance(0.2) else []
        if self.chance(0.2):
            body = [Statement("if", condition=self.random.choice(["flag", "!flag"]), body=body)]
        runs_by = self.weighted(atexit=3, destructor=1, static=3 * self.program.is_cxx)
        return Function(name, self.random.randrange(2), body, runs_by)

    def generate(self) -> Program:
        for index, name in enumerate(self.names):
            self.callees = self.names[index + 1:]
            self.program.functions.append(Function(name, self.random.randrange(2), self.block(0, [])))
        self.program.handlers = [self.handler(f"handler{i}") for i in range(self.random.choice([1, 1, 2]))]
        return self.program


def generate(seed: int) -> Program:
    return Generator(seed).generate()

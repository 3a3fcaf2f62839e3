"""Writes a generated program out as source files. Any tree of statements gives a valid program."""
from __future__ import annotations

import itertools
import re
from dataclasses import dataclass

from generate import Function, Program, Statement

# What a program may use: a name, its declaration, and its definition in the second file.
COMMON = [
    ("flag", "extern int flag;", "int flag;"),
    ("report", "void report(int level);", "void report(int level) { if (level >= 2) exit(1); }"),
    ("struct Task", "struct Task { void (*run)(int); };", ""),
    ("apply", "void apply(void (*callback)(int), int x);", "void apply(void (*callback)(int), int x) { callback(x); }"),
]
PTHREAD = [
    ("lock_a", "extern pthread_mutex_t lock_a;", "pthread_mutex_t lock_a = PTHREAD_MUTEX_INITIALIZER;"),
    ("lock_b", "extern pthread_mutex_t lock_b;", "pthread_mutex_t lock_b = PTHREAD_MUTEX_INITIALIZER;"),
    ("lock_recursive", "extern pthread_mutex_t lock_recursive;",
     "pthread_mutex_t lock_recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;"),
    ("lock_shared", "extern pthread_rwlock_t lock_shared;",
     "pthread_rwlock_t lock_shared = PTHREAD_RWLOCK_INITIALIZER;"),
    ("box_.", "struct Box { int count; pthread_mutex_t mutex; };\nextern struct Box box_a, box_b;",
     "struct Box box_a = {0, PTHREAD_MUTEX_INITIALIZER}, box_b = {0, PTHREAD_MUTEX_INITIALIZER};"),
    ("take", "void take(pthread_mutex_t *m);\nvoid give(pthread_mutex_t *m);",
     "void take(pthread_mutex_t *m) { pthread_mutex_lock(m); }\n"
     "void give(pthread_mutex_t *m) { pthread_mutex_unlock(m); }"),
    ("LOCK", "#define LOCK(m) do { if (pthread_mutex_lock(&(m))) abort(); } while (0)", ""),
    ("drop", "static inline void drop(pthread_mutex_t **m) { pthread_mutex_unlock(*m); }", ""),
    ("Guard", """struct Guard {
  pthread_mutex_t *m;
  bool owns;
  Guard(pthread_mutex_t &m, bool now = true) : m(&m), owns(now) { if (now) pthread_mutex_lock(&m); }
  ~Guard() { if (owns) pthread_mutex_unlock(m); }
  void lock() { pthread_mutex_lock(m); owns = true; }
  bool try_lock() { return owns = pthread_mutex_trylock(m) == 0; }
  void unlock() { pthread_mutex_unlock(m); owns = false; }
};""", ""),
]
STD = [
    ("lock_a", "extern std::mutex lock_a;", "std::mutex lock_a;"),
    ("lock_b", "extern std::mutex lock_b;", "std::mutex lock_b;"),
    ("lock_recursive", "extern std::recursive_mutex lock_recursive;", "std::recursive_mutex lock_recursive;"),
    ("box_.", "struct Box { int count; std::mutex mutex; };\nextern Box box_a, box_b;", "Box box_a, box_b;"),
]
CXX = [
    ("Base|Derived|Other", "struct Base {};\nstruct Derived : Base {};\nstruct Other {};", ""),
    ("Job", "struct Job { virtual void run(int x) = 0; };", ""),
]


@dataclass
class Held:
    """A lock that the function must release by hand."""
    lock: str
    unlock: str


def indented(lines: list[str]) -> list[str]:
    return ["  " + line for line in lines]


class Renderer:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.counter = itertools.count()
        self.preamble: list[str] = []  # what the current function needs above it

    def fresh(self, stem: str) -> str:
        return f"{stem}{next(self.counter)}"

    def block(self, statements: list[Statement], held: list[Held]) -> list[str]:
        return [line for statement in statements for line in self.statement(statement, held)]

    def braces(self, head: str, statements: list[Statement], held: list[Held]) -> list[str]:
        return [f"{head} {{", *indented(self.block(statements, held)), "}"]

    def guarded(self, hold: Statement, held: list[Held]) -> list[str]:
        name, lock, std = self.fresh("guard"), hold.subject, self.program.uses_std
        deferred = f"std::unique_lock {name}({lock}, std::defer_lock);" if std else f"Guard {name}({lock}, false);"
        opening = {
            "cleanup": [f"__attribute__((cleanup(drop))) pthread_mutex_t *{name} = &{lock};",
                        f"pthread_mutex_lock({name});"],
            "guard": [f"{'std::lock_guard' if std else 'Guard'} {name}({lock});"],
            "optional_guard": [deferred, f"if ({hold.condition}) {name}.lock();"],
            "try_guard": [deferred, f"{name}.try_lock();"],
            "released_guard": [f"{'std::unique_lock' if std else 'Guard'} {name}({lock});",
                               f"if ({hold.condition}) {name}.unlock();"],
        }[hold.style]
        return ["{", *indented(opening + self.block(hold.body, held)), "}"]

    def hold(self, hold: Statement, held: list[Held]) -> list[str]:
        if hold.style == "cleanup" or hold.style.endswith("guard"):
            return self.guarded(hold, held)
        lock = hold.subject
        plain = Held(f"pthread_mutex_lock(&{lock});", f"pthread_mutex_unlock(&{lock});")
        if hold.style == "attempt":
            body = self.block(hold.body, held + [plain])
            return [f"if (pthread_mutex_trylock(&{lock}) == 0) {{", *indented([*body, plain.unlock]), "}"]
        pair = {
            "direct": plain,
            "wrapper": Held(f"take(&{lock});", f"give(&{lock});"),
            "macro": Held(f"LOCK({lock});", plain.unlock),
            "conditional": Held(f"if ({hold.condition}) {plain.lock}", f"if ({hold.condition}) {plain.unlock}"),
            "read": Held(f"pthread_rwlock_rdlock(&{lock});", f"pthread_rwlock_unlock(&{lock});"),
            "write": Held(f"pthread_rwlock_wrlock(&{lock});", f"pthread_rwlock_unlock(&{lock});"),
        }[hold.style]
        return [pair.lock, *self.block(hold.body, held + [pair]), pair.unlock]

    def call(self, call: Statement) -> list[str]:
        callee, argument, name = call.subject, call.argument, self.fresh("via")
        if call.style == "field":
            self.preamble.append(f"static struct Task {name} = {{{callee}}};")
        elif call.style == "virtual":
            self.preamble += [f"struct Job_{name} : Job {{ void run(int x) override {{ {callee}(x); }} }};",
                              f"static Job *{name} = new Job_{name};"]
        elif call.style == "destructor":
            self.preamble.append(f"struct Scope_{name} {{ int x; ~Scope_{name}() {{ {callee}(x); }} }};")
        return [{
            "direct": f"{callee}({argument});",
            "field": f"{name}.run({argument});",
            "callback": f"apply({callee}, {argument});",
            "virtual": f"{name}->run({argument});",
            "lambda": f"[&] {{ {callee}({argument}); }}();",
            "destructor": f"Scope_{name} {name}{{{argument}}};",
        }[call.style]]

    def compound(self, statement: Statement, held: list[Held]) -> list[str]:
        body, otherwise = statement.body, statement.otherwise
        if statement.kind == "if":
            return (self.braces(f"if ({statement.condition})", body, held) +
                    (self.braces("else", otherwise, held) if otherwise else []))
        if statement.kind == "loop":
            return self.braces("for (int i = 0; i < 2; i++)", body, held)
        if statement.kind == "switch":
            return ["switch (x) {", *self.braces(f"case {statement.argument}:", body, held), "break;",
                    *self.braces("default:", otherwise, held), "}"]
        if statement.kind == "catch":
            caught = "..." if statement.subject == "..." else f"const {statement.subject} &"
            return [*self.braces("try", body, held),
                    f"catch ({caught}) {{{' throw; ' if statement.style == 'rethrow' else ''}}}"]
        if not held:
            return self.block(body, held)
        return [held[-1].unlock, *self.block(body, held[:-1]), held[-1].lock]

    def statement(self, statement: Statement, held: list[Held]) -> list[str]:
        if statement.kind == "hold":
            return self.hold(statement, held)
        if statement.kind == "call":
            return self.call(statement)
        if statement.kind == "exit":
            return [{"exit": "exit(1);", "_exit": "_exit(1);", "errx": 'errx(1, "failed");',
                     "report": f"report({statement.argument});"}[statement.style]]
        if statement.kind == "return":
            return [*(hold.unlock for hold in reversed(held) if statement.style != "leak"), "return;"]
        if statement.kind == "throw":
            return [f"throw {statement.subject}();"]
        if statement.kind == "flag":
            return [f"flag = {statement.argument};"]
        return self.compound(statement, held)

    def function(self, function: Function) -> list[str]:
        self.preamble = []
        body, name = self.block(function.body, []), function.name
        if not function.runs_by:
            return [*self.preamble, f"void {name}(int x) {{", *indented(body), "}"]
        attribute = "__attribute__((destructor)) " if function.runs_by == "destructor" else ""
        owner = [f"static struct Owner_{name} {{ ~Owner_{name}() {{ {name}(); }} }} owner_{name};"]
        return [*self.preamble, f"{attribute}void {name}(void) {{", *indented(["int x = 1;", *body]), "}",
                *(owner if function.runs_by == "static" else [])]

    def main(self) -> list[str]:
        program = self.program
        cases = [f"case {i}: {function.name}(x); break;" for i, function in enumerate(program.functions)]
        dispatch = ["switch (atoi(argv[1])) {", *cases, "}"]
        if program.is_cxx:
            dispatch = ["try {", *indented(dispatch), "} catch (...) {}"]
        registrations = [f"atexit({handler.name});" for handler in program.handlers if handler.runs_by == "atexit"]
        return ["int main(int argc, char **argv) {",
                *indented(["int x = atoi(argv[2]);", *registrations, *dispatch, "return 0;"]), "}"]


def render(program: Program) -> dict[str, str]:
    """File names and their text. The header comes first."""
    renderer = Renderer(program)
    files: list[list[str]] = [[], []]
    for function in program.functions + program.handlers:
        files[function.file] += renderer.function(function)
    files[0] += renderer.main()
    code = "\n".join(files[0] + files[1])
    support = [entry for entry in COMMON + (STD if program.uses_std else PTHREAD) + CXX
               if re.search(rf"\b({entry[0]})\b", code)]
    includes = ["err.h", "stdlib.h", "unistd.h", "mutex" if program.uses_std else "pthread.h"]
    header = ["#pragma once", *(f"#include <{name}>" for name in includes), *(entry[1] for entry in support),
              *(f"void {function.name}(int x);" for function in program.functions),
              *(f"void {handler.name}(void);" for handler in program.handlers)]
    files[1] = [entry[2] for entry in support if entry[2]] + files[1]
    suffix = "cpp" if program.is_cxx else "c"
    texts = {"program.h": header, f"first.{suffix}": ['#include "program.h"', *files[0]],
             f"second.{suffix}": ['#include "program.h"', *files[1]]}
    return {name: "\n".join(lines) + "\n" for name, lines in texts.items()}

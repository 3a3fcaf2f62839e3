"""A stand-in for an amalgamated C library such as SQLite, and a tiny program beside it.

Long functions with nested loops and many fields call each other directly and through a table, and allocate under an
optional lock that is itself behind a table.
"""
from __future__ import annotations

import random
from typing import Iterator

import shapes

FUNCTIONS, STATEMENTS, FIELDS, LOCALS, LEAVES = 40, 120, 60, 24, 3000

PRELUDE = """#include <pthread.h>
#include <stdlib.h>
#include "library.h"
static void lock_it(pthread_mutex_t *m) { pthread_mutex_lock(m); }
static void unlock_it(pthread_mutex_t *m) { pthread_mutex_unlock(m); }
static struct { void (*enter)(pthread_mutex_t *), (*leave)(pthread_mutex_t *); } methods = {lock_it, unlock_it};
static pthread_mutex_t *heap_mutex;
static void enter(pthread_mutex_t *m) { if (m) methods.enter(m); }
static void leave(pthread_mutex_t *m) { if (m) methods.leave(m); }
void library_start(pthread_mutex_t *m) { heap_mutex = m; }
static Node *allocate(int size) { enter(heap_mutex); Node *n = malloc(size); leave(heap_mutex); return n; }
static int (*user_function)(Node *, int, int);
void library_register(int (*function)(Node *, int, int)) { user_function = function; }"""

# What is added to main.c, in turn.
EDITS = {
    "a plain new function": "int answer(void) { return 42; }",
    "a call under a lock": "void query(Node *n) { UNDER(log_mutex, library_call5(n)); }",
    "a new callback": "static int add(Node *n, int a, int b) { return n->f1 = a + b; }\n"
                      "void set_up(void) { library_register(add); }",
}


def statements(pick: random.Random, count: int, depth: int) -> Iterator[str]:
    while count > 0:
        field, other = (f"{pick.choice(['p', 'q', 'p->left', 'q->right'])}->f{pick.randrange(FIELDS)}" for _ in "ab")
        local, constant, kind = f"v{pick.randrange(LOCALS)}", pick.randrange(4), pick.random()
        inner = min(count, pick.randint(3, 24)) if depth < 4 and kind < 0.2 else 0
        count -= 1 + inner
        if inner:
            yield (f"for (int i = 0; i < {field}; i++) {{" if kind < 0.07 else f"if ({field} > {local}) {{")
            yield from statements(pick, inner, depth + 1)
            yield "}"
        elif kind < 0.45:
            yield f"if ({field} & {1 << constant}) {local} = {constant}; else {other} = {local};"
        elif kind < 0.6:
            yield f"if (mode == {constant} || {local}) {field} = {other} + flags;"
        elif kind < 0.85:
            yield f"{field} = {local} + {constant};"
        elif kind < 0.88:
            yield "if (!(q->left = allocate(sizeof *q))) return 7;"
        elif kind < 0.9:
            yield f"{local} = walkers[{field} & 7](q, {local}, flags);"
        else:
            yield f"if ({field}) {local} = step{pick.randrange(FUNCTIONS)}(p->right, {constant}, {pick.randrange(2)});"


def library(seed: int) -> Iterator[str]:
    pick = random.Random(seed)
    yield PRELUDE
    yield from (f"static int step{i}(Node *p, int mode, int flags);" for i in range(FUNCTIONS))
    yield "static int (*const walkers[])(Node *, int, int) = {" + ", ".join(f"step{i}" for i in range(8)) + "};"
    for i in range(FUNCTIONS):
        yield f"static int step{i}(Node *p, int mode, int flags)\n{{\nNode *q = p->left;"
        yield "int " + ", ".join(f"v{k} = 0" for k in range(LOCALS)) + ";"
        yield "if (!mode) return user_function ? user_function(p, mode, flags) : 0;"
        yield from statements(pick, STATEMENTS, 0)
        yield "return " + " + ".join(f"v{k}" for k in range(LOCALS)) + ";\n}"
    for i in range(FUNCTIONS):
        yield f"int library_call{i}(Node *p) {{ enter(p->mutex); int r = step{i}(p, 1, 0);"
        yield "leave(p->mutex); return r; }"
    # Most of a real library is plain code, which costs the compiler as much as the rest.
    for i in range(LEAVES):
        yield f"int leaf{i}(Node *p) {{ int s = 0;"
        yield f"for (int i = 0; i < p->f0; i++) s += p->f{i % FIELDS} * i; return s; }}"


def sources(seed: int) -> dict[str, str]:
    """The text of each file, by its name."""
    header = ["#include <pthread.h>", "typedef struct Node {", "struct Node *left, *right;", "pthread_mutex_t *mutex;",
              *(f"int f{i};" for i in range(FIELDS)), "} Node;",
              "void library_register(int (*function)(Node *, int, int));",
              *(f"int library_call{i}(Node *p);" for i in range(FUNCTIONS))]
    main = [shapes.PRELUDE, '#include "library.h"',
            "int main(void) { Node n = {0}; open_log(); return library_call0(&n); }"]
    files = {"library.h": header, "library.c": list(library(seed)), "main.c": main}
    return {name: "\n".join(lines) + "\n" for name, lines in files.items()}

"""What the tests of the gate share: a small program in a git repository, and the three ways to judge a change."""
from __future__ import annotations

import json
import subprocess
from pathlib import Path
from typing import Any

from support import ONE_WORKER, ProjectTest

# A harmless program: work() calls step() under a mutex that an exit handler takes too.
PROGRAM = {
    "app.h": """\
#include <pthread.h>
#include <stdlib.h>

extern pthread_mutex_t mutex;
extern int total;
void work(int n);
void step(int n);
""",
    "main.c": """\
#include "app.h"

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
int total;

static void flush(void)
{
    pthread_mutex_lock(&mutex);
    total = 0;
    pthread_mutex_unlock(&mutex);
}

int main(int argc, char **argv)
{
    atexit(flush);
    work(argc);
    return 0;
}
""",
    "work.c": """\
#include "app.h"

void work(int n)
{
    pthread_mutex_lock(&mutex);
    step(n);
    pthread_mutex_unlock(&mutex);
}
""",
    "step.c": """\
#include "app.h"

void step(int n)
{
    total += n;
}
""",
}
SOURCES = ["main.c", "work.c", "step.c"]


def deadlock(name: str) -> str:
    """A function with an exit-deadlock of its own."""
    return (f"\nvoid {name}(int n)\n{{\n    pthread_mutex_lock(&mutex);\n    if (n > 5)\n        exit(2);\n"
            "    pthread_mutex_unlock(&mutex);\n}\n")


class GateTest(ProjectTest):
    """Starts with PROGRAM and its compile database, in a repository that has no commit yet."""

    def setUp(self) -> None:
        super().setUp()
        self.git("init", "-q", "-b", "main")
        self.project({**PROGRAM, ".gitignore": "/build/\n"})

    def edit(self, name: str, old: str, new: str) -> None:
        text = (self.root / name).read_text()
        self.assertIn(old, text)
        (self.root / name).write_text(text.replace(old, new))

    def append(self, name: str, text: str) -> None:
        with (self.root / name).open("a") as file:
            file.write(text)

    def make_step_exit(self, name: str = "step.c") -> None:
        """Gives the program an exit-deadlock, which is reported in work()."""
        self.edit(name, "total += n;", "if (n > 3) exit(1); total += n;")

    def save(self) -> None:
        """Commits everything, without the hook."""
        self.git("add", "-A")
        self.git("commit", "-q", "--no-verify", "-m", "Save")

    def adopt_baseline(self) -> None:
        self.append(".exitlint.yml", "baseline: exitlint.baseline\n")
        self.exitlint("baseline")
        self.exitlint("check")

    def report(self, *words: str | Path, status: int | None = None) -> Any:
        """The JSON report of `exitlint check`."""
        return json.loads(self.exitlint("check", ONE_WORKER, "--format", "json", *words, status=status).stdout)

    def try_commit(self, status: int) -> str:
        """Commits what is staged through the hook, and gives all that is printed."""
        if not (self.root / ".git").is_file() and not (self.root / ".git/hooks/pre-commit").exists():
            self.exitlint("hook", "install")
        return self.git("commit", "-m", "Change", status=status, stderr=subprocess.STDOUT).stdout

    def assert_gate(self, status: int) -> str:
        """Stages everything. --changed-since, --staged and the hook must all refuse it (1) or pass it (0)."""
        self.git("add", "-A")
        self.exitlint("check", ONE_WORKER, "--changed-since", "HEAD", status=status)
        self.exitlint("check", ONE_WORKER, "--staged", status=status)
        return self.try_commit(status)

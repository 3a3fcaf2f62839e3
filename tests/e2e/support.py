"""What the end-to-end tests share: a scratch project, the built tool, and small programs with a known bug.

CTest runs each test_*.py here as one test, with the tool's path in $EXITLINT. By hand:

    cd tests/e2e && EXITLINT=../../build/exitlint python3 -m unittest test_check
"""
from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
import textwrap
import unittest
from pathlib import Path
from typing import Any, Iterable, Mapping

REPOSITORY = Path(__file__).resolve().parents[2]
TOOL = Path(os.environ.get("EXITLINT", REPOSITORY / "build" / "exitlint")).resolve()
IS_SANITIZED = os.environ.get("EXITLINT_SANITIZED") == "1"
TIMEOUT = 300
ONE_WORKER = "-j1"  # a worker takes longer to start than to parse a small unit; a later -j overrides this
SOURCE_SUFFIXES = {".c", ".cc", ".cpp"}

# pool_grow holds pool_lock across log_failure, and the exit handler pool_close takes it too. The project is
# correct with RETURNING_LOG, and has one exit-deadlock, at pool.c:14, with EXITING_LOG.
POOL = """\
#include <pthread.h>
#include <stdlib.h>

void log_failure(const char *what);

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static void *pool;

void pool_grow(size_t size)
{
    pthread_mutex_lock(&pool_lock);
    pool = realloc(pool, size);
    if (!pool)
        log_failure("out of memory");
    pthread_mutex_unlock(&pool_lock);
}

static void pool_close(void)
{
    pthread_mutex_lock(&pool_lock);
    free(pool);
    pthread_mutex_unlock(&pool_lock);
}

int main(int argc, char **argv)
{
    atexit(pool_close);
    pool_grow(argc > 1 ? strtoul(argv[1], NULL, 10) : 64);
    return 0;
}
"""
RETURNING_LOG = """\
#include <stdio.h>
#include <stdlib.h>

void log_failure(const char *what)
{
    fprintf(stderr, "failed: %s\\n", what);
}
"""
EXITING_LOG = RETURNING_LOG.replace("what);\n", "what);\n    exit(1);\n")
CLEAN = {"pool.c": POOL, "log.c": RETURNING_LOG}
DEADLOCK = {"pool.c": POOL, "log.c": EXITING_LOG}


class ProjectTest(unittest.TestCase):
    """Gives each test an empty project folder, `root`, inside a scratch folder, `scratch`."""

    def setUp(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="exitlint-")).resolve()
        self.addCleanup(shutil.rmtree, self.scratch)
        self.root = self.scratch / "project"
        self.root.mkdir()
        self.env = {name: value for name, value in os.environ.items()
                    if not name.startswith(("GIT", "PRE_COMMIT", "XDG_")) and name != "NO_COLOR"}
        self.env.update(HOME=str(self.scratch), GIT_CONFIG_NOSYSTEM="1", EXITLINT_ASSERT="1",
                        PATH=f"{TOOL.parent}{os.pathsep}{os.environ['PATH']}")

    def write(self, files: Mapping[str, str | bytes]) -> None:
        """Writes files under the root. Text is dedented."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())

    def write_database(self, sources: Iterable[str], flags: Iterable[str] = ()) -> None:
        """Writes build/compile_commands.json, with the sources in one CMake target."""
        extra = list(flags)
        entries = [{"directory": str(self.root / "build"), "file": str(self.root / name),
                    "arguments": ["cc" if name.endswith(".c") else "c++", *extra, "-c", str(self.root / name),
                                  "-o", f"CMakeFiles/app.dir/{name}.o"]} for name in sources]
        self.write({"build/compile_commands.json": json.dumps(entries).encode()})

    def project(self, files: Mapping[str, str | bytes], flags: Iterable[str] = ()) -> None:
        """Writes the files, and a compile database of the sources among them."""
        self.write(files)
        self.write_database([name for name in files if Path(name).suffix in SOURCE_SUFFIXES], flags)

    def run_program(self, *command: str | Path, status: int | None = 0,
                    **options: Any) -> subprocess.CompletedProcess[str]:
        """Runs a program in the root and asserts its status, unless that is None. Its output must be UTF-8."""
        options = {"cwd": self.root, "env": self.env, "stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, "timeout": TIMEOUT, **options}
        done = subprocess.run([str(word) for word in command], encoding="utf-8", **options)
        self.assertNotIn("Sanitizer", done.stderr or "")
        if status is not None:
            self.assertEqual(done.returncode, status, f"{done.args}\n{done.stdout}\n{done.stderr}")
        return done

    def exitlint(self, *words: str | Path, status: int | None = 0,
                 **options: Any) -> subprocess.CompletedProcess[str]:
        return self.run_program(TOOL, *words, status=status, **options)

    def findings(self, *words: str | Path, status: int | None = None, **options: Any) -> list[tuple[str, str, int]]:
        """Runs `exitlint check` and gives the rule, file and line of each finding that no baseline has."""
        done = self.exitlint("check", ONE_WORKER, "--format", "sarif", *words, status=status, **options)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        found = []
        for result in json.loads(done.stdout)["runs"][0]["results"]:
            if result.get("suppressions"):
                continue
            place = result["locations"][0]["physicalLocation"]
            line = place.get("region", {}).get("startLine", 0)
            found.append((result["ruleId"], place["artifactLocation"]["uri"], line))
        return found

    def git(self, *words: str | Path, status: int | None = 0, **options: Any) -> subprocess.CompletedProcess[str]:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return self.run_program("git", *identity, *words, status=status, **options)

    def commit(self, message: str = "Change") -> None:
        """Commits everything but build/, making the repository first if there is none."""
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
            self.write({".gitignore": "/build/\n"})
        self.git("add", "-A")
        self.git("commit", "-q", "-m", message)

"""What the tests of `exitlint confirm` share: programs that pass until a fault is injected, and how to try them.

The analyser never sees a file named host.c or host.cpp, so a test decides there what happens at run time.
"""
from __future__ import annotations

import json
import subprocess
from pathlib import Path
from typing import Any, Iterable, Mapping

from support import SOURCE_SUFFIXES, ProjectTest

LEVELS = ("-O0", "-O2")
PATIENT = "120"  # seconds, for a run that must end or be judged by itself
BRIEF = "3"  # seconds, for a run that only the timeout ends

MODELS = """\
models:
  - match: vendor_build
    exits: exit
"""

# One exit-deadlock: device_load holds device_lock across vendor_build, and device_close takes it at exit.
DEVICE = """\
#include <pthread.h>
#include <stdlib.h>

int vendor_build(void);
void host_closing(void);

pthread_mutex_t device_lock = PTHREAD_MUTEX_INITIALIZER;
int device_modules;

static void device_close(void)
{
    host_closing();
    pthread_mutex_lock(&device_lock);
    device_modules = 0;
    pthread_mutex_unlock(&device_lock);
}

void device_open(void)
{
    atexit(device_close);
}

void device_load(int is_shared)
{
    if (is_shared)
        pthread_mutex_lock(&device_lock);
    device_modules += vendor_build();
    if (is_shared)
        pthread_mutex_unlock(&device_lock);
}
"""
USE_DEVICE = "device_open(); device_load(1);"

INCLUDES = "".join(f"#include <{name}.h>\n" for name in (
    "dlfcn", "errno", "pthread", "semaphore", "signal", "stdio", "stdlib", "string", "sys/wait", "time", "unistd"))


def device_host(main: str = USE_DEVICE, closing: str = "", helpers: str = "") -> str:
    """The rest of DEVICE's program. `closing` runs in the exit handler, before it locks."""
    return f"""{INCLUDES}
extern pthread_mutex_t device_lock;
void device_open(void), device_load(int is_shared);
{helpers}
int vendor_build(void) {{ return 1; }}
void host_closing(void) {{ {closing} }}
int main(int argc, char **argv) {{ {main} return 0; }}
"""


class ConfirmTest(ProjectTest):
    """Builds ./program in the root."""

    def compile(self, output: str, sources: Iterable[str], *flags: str) -> None:
        names = list(sources)
        driver = "cc" if all(name.endswith(".c") for name in names) else "c++"
        self.run_program(driver, "-D_GNU_SOURCE", "-pthread", "-w", *names, *flags, "-o", output)

    def sources(self, files: Mapping[str, str]) -> list[str]:
        """Writes the files and a compile database without the host, and gives the units."""
        self.write({".exitlint.yml": MODELS, **files})
        units = [name for name in files if Path(name).suffix in SOURCE_SUFFIXES]
        self.write_database([name for name in units if Path(name).stem != "host"], ["-D_GNU_SOURCE"])
        return units

    def program(self, files: Mapping[str, str], *flags: str) -> None:
        self.compile("program", self.sources(files), "-g", *flags)

    def device(self, main: str = USE_DEVICE, closing: str = "", helpers: str = "", level: str = "-O0") -> None:
        self.program({"device.c": DEVICE, "host.c": device_host(main, closing, helpers)}, level)

    def confirm(self, *command: str, seconds: str = PATIENT, status: int | None = None,
                **options: Any) -> subprocess.CompletedProcess[str]:
        return self.exitlint("confirm", "--format", "json", "--timeout", seconds, "--", *(command or ["./program"]),
                             status=status, **options)

    def confirmations(self, *command: str, **options: Any) -> dict[str, Any]:
        """The confirmation of each finding that was tried, by the finding's function."""
        done = self.confirm(*command, **options)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        tried = {f["function"]: f["confirmation"] for f in json.loads(done.stdout)["findings"] if f.get("confirmation")}
        self.assertEqual(done.returncode, any(found["outcome"] == "confirmed" for found in tried.values()), tried)
        return tried

    def assert_outcome(self, outcomes: str, *command: str, **options: Any) -> Any:
        """There is one finding, and it gets one of the `outcomes`, which spaces divide. Gives its confirmation."""
        tried = list(self.confirmations(*command, **options).values())
        self.assertEqual(len(tried), 1, tried)
        self.assertIn(tried[0]["outcome"], outcomes.split(), tried[0])
        return tried[0]

    def assert_hangs_elsewhere(self) -> None:
        """On a slow machine, the time may be up before the place is reached."""
        self.assert_outcome("inconclusive not-reached", seconds=BRIEF)

    def assert_confirmed(self, *command: str, **options: Any) -> Any:
        """The command passes by itself, and fails as predicted with the fault."""
        self.run_program(*(command or ["./program"]), **options)
        return self.assert_outcome("confirmed", *command, **options)

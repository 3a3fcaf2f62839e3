"""`confirm` ends every process that it started, however it ends itself."""
import os
import signal
import subprocess
import time
from pathlib import Path

from confirming import PATIENT, USE_DEVICE, ConfirmTest
from support import TIMEOUT, TOOL

# Leaves a child, and a grandchild in a session of its own. Both are deaf to polite signals.
FAMILY = """
static void linger(int ready)
{
    signal(SIGTERM, SIG_IGN);
    signal(SIGINT, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    write(ready, "x", 1);
    sleep(600);
    _exit(0);
}
static void start_family(void)
{
    int ready[2];
    char byte;
    pipe(ready);
    if (!fork())
        linger(ready[1]);
    if (!fork()) {
        setsid();
        if (!fork())
            linger(ready[1]);
        _exit(0);
    }
    for (int count = 0; count < 2;)
        count += read(ready[0], &byte, 1) == 1;
    fclose(fopen("started", "w"));
}
"""
WAIT = "start_family(); sleep(600);"


class ProcessTest(ConfirmTest):
    def setUp(self):
        super().setUp()
        self.env["STARTED_BY_TEST"] = str(self.scratch)
        self.addCleanup(self.end_survivors)

    def survivors(self):
        """The processes that have inherited this test's mark."""
        mark = f"STARTED_BY_TEST={self.scratch}".encode()
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            try:
                if (folder / "cwd").resolve() == self.root and mark in (folder / "environ").read_bytes().split(b"\0"):
                    found[int(folder.name)] = (folder / "comm").read_text().strip()
            except OSError:
                continue
        return found

    def end_survivors(self):
        for pid in self.survivors():
            os.kill(pid, signal.SIGKILL)

    def wait_until(self, condition, seconds):
        end = time.monotonic() + seconds
        while not condition() and time.monotonic() < end:
            time.sleep(0.05)

    def start(self):
        """Starts `confirm`, and returns when its program has a family."""
        (self.root / "started").unlink(missing_ok=True)
        tool = subprocess.Popen(["env", "--default-signal", TOOL, "confirm", "--timeout", PATIENT, "--", "./program"],
                                cwd=self.root, env=self.env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                stderr=subprocess.DEVNULL, start_new_session=True)
        self.wait_until(lambda: (self.root / "started").exists() or tool.poll() is not None, TIMEOUT)
        self.assertEqual(list(self.survivors().values()).count("program"), 3)
        return tool

    def test_after_each_outcome(self):
        for outcome, main in (("confirmed", USE_DEVICE), ("survived", "device_load(1);"), ("not-reached", "")):
            with self.subTest(outcome):
                self.device(f"start_family(); {main}", helpers=FAMILY)
                self.assert_outcome(outcome)
                self.assertEqual(self.survivors(), {})

    def test_after_a_timeout(self):
        self.device(WAIT, helpers=FAMILY)
        self.assert_hangs_elsewhere()
        self.assertEqual(self.survivors(), {})

    def test_after_a_signal(self):
        self.device(WAIT, helpers=FAMILY)
        for send, number in ((os.killpg, signal.SIGINT), (os.kill, signal.SIGINT), (os.kill, signal.SIGTERM),
                             (os.killpg, signal.SIGHUP)):
            with self.subTest(send=send.__name__, signal=number.name):
                tool = self.start()
                send(tool.pid, number)
                self.assertIn(tool.wait(60), (-number, 128 + number))
                self.assertEqual(self.survivors(), {})

    def test_after_exitlint_is_killed(self):
        self.device(WAIT, helpers=FAMILY)
        tool = self.start()
        tool.kill()
        tool.wait()
        self.wait_until(lambda: not self.survivors(), 30)
        self.assertEqual(self.survivors(), {})

    def test_after_gdb_is_killed(self):
        self.device(WAIT, helpers=FAMILY)
        tool = self.start()
        os.kill(next(pid for pid, name in self.survivors().items() if name == "gdb"), signal.SIGKILL)
        self.assertEqual(tool.wait(60), 2)
        self.assertEqual(self.survivors(), {})

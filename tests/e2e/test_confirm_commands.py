"""The command that `confirm` runs: it behaves as it does without gdb, and one that cannot be tried is an error."""
import os
import shutil
import time

from confirming import DEVICE, USE_DEVICE, ConfirmTest, device_host

# Loads only if the test holds, so that `confirmed` shows that it did.
LOAD_IF = "device_open(); if (%s) device_load(1);"


class CommandTest(ConfirmTest):
    def script(self, name, text):
        self.write({name: text})
        (self.root / name).chmod(0o755)

    def test_wrappers(self):
        self.device()
        self.script("run.sh", "#!/bin/sh\nls >/dev/null\n./program\necho done\n")
        self.write({"Makefile": b"check:\n\ttrue\n\t./program && echo done\n"})
        for command in (["./run.sh"], ["sh", "run.sh"], ["env", "A=1", "./program"], ["make", "check"],
                        ["sh", "-c", "./program | cat"], ["timeout", "200", "./program"],
                        ["python3", "-c", "import subprocess; subprocess.run('./program', check=True)"]):
            with self.subTest(command):
                self.assert_confirmed(*command)

    def test_second_program_of_a_script(self):
        self.device(LOAD_IF % "argc > 1")
        self.assert_confirmed("sh", "-c", "./program; ./program load; true")

    def test_forked_child(self):
        self.device(f"if (!fork()) {{ {USE_DEVICE} exit(0); }} wait(NULL);")
        self.assert_confirmed()

    def test_program_that_runs_others_first(self):
        self.device(LOAD_IF % 'system("true") == 0 && pclose(popen("true", "r")) == 0')
        self.assert_confirmed()

    def test_program_on_the_path(self):
        self.device()
        (self.root / "program").rename(self.scratch / "a program")
        self.env["PATH"] += f"{os.pathsep}{self.scratch}"
        self.assert_confirmed("a program")

    def test_project_in_a_folder_with_an_odd_name(self):
        self.root = self.root.rename(self.scratch / "it's a \"prøject\", v1:2")
        self.device()
        self.assert_confirmed()

    def test_arguments_arrive_as_they_are(self):
        self.device('FILE *out = fopen("arguments", "w");'
                    'for (int i = 1; i < argc; i++) fprintf(out, "[%s]", argv[i]);'
                    f"fclose(out); {USE_DEVICE}")
        words = ["two words", "it's", '"quoted"', "", "$HOME", "*", "a\\b", "one\ntwo", ">out", "--format", "é"]
        self.assert_outcome("confirmed", "./program", *words)
        self.assertEqual((self.root / "arguments").read_text("utf-8"), "".join(f"[{word}]" for word in words))

    def test_environment_arrives_as_it_is(self):
        self.device()
        self.env.update(SHELL="/bin/false", ODD="a 'b'\n$c", LC_ALL="C.UTF-8", COLUMNS="33")
        self.env.pop("LINES", None)
        command = ["sh", "-c", 'echo "$SHELL $ODD $LC_ALL $COLUMNS ${LINES-unset}" >seen; exec ./program']
        self.assert_outcome("confirmed", *command)
        self.assertEqual((self.root / "seen").read_text(), "/bin/false a 'b'\n$c C.UTF-8 33 unset\n")

    def test_program_that_reads_to_the_end_of_its_input(self):
        self.device(f"while (getchar() != EOF) {{}} {USE_DEVICE}")
        self.assert_confirmed()

    def test_program_that_needs_its_input(self):
        self.device(LOAD_IF % "getchar() == 'y'")
        self.write({"input": "y\n"})
        with open(self.root / "input") as answers:
            self.assert_outcome("confirmed", stdin=answers)
        self.assert_outcome("confirmed", stdin=None, input="y\n")

    def test_input_is_read_from_where_the_caller_left_it(self):
        self.device(LOAD_IF % "getchar() == 'y'")
        self.write({"input": "n\ny\n"})
        with open(self.root / "input", "rb", buffering=0) as answers:
            answers.seek(2)
            self.assert_outcome("confirmed", stdin=answers)

    def test_much_output_that_looks_like_gdbs(self):
        noise = r"""for (int i = 0; i < 5000; i++)
                        dprintf(1 + i % 2, "*stopped,reason=\"exited-normally\"\n^error,msg=\"x\"\n(gdb) \n");"""
        self.device(f"{noise} {USE_DEVICE}")
        self.assert_confirmed()

    def test_program_that_uses_signals(self):
        self.device("int numbers[] = {SIGUSR1, SIGINT, SIGTERM, SIGPIPE, SIGSEGV, SIGHUP, SIGALRM, SIGRTMIN + 1};"
                    "for (int i = 0; i < 8; i++) { signal(numbers[i], count); raise(numbers[i]); }"
                    "ualarm(20000, 20000);" + LOAD_IF % "seen >= 8",
                    helpers="static volatile int seen; static void count(int number) { seen++; }")
        self.assert_confirmed()

    def test_users_gdb_settings_do_not_matter(self):
        self.device()
        (self.scratch / ".gdbinit").write_text("quit\n")
        self.assert_confirmed()


class ErrorTest(ConfirmTest):
    def assert_error(self, pattern, *command):
        done = self.confirm(*command, status=2)
        self.assertRegex(done.stderr, f"error: .*({pattern})")
        self.assertNotIn('"outcome"', done.stdout)

    def mock_gdb(self, text):
        folder = self.scratch / "bin"
        folder.mkdir(exist_ok=True)
        (folder / "gdb").write_text(f"#!/bin/sh\n{text}\n")
        (folder / "gdb").chmod(0o755)
        self.env["PATH"] = f"{folder}{os.pathsep}{self.env['PATH']}"

    def test_no_gdb(self):
        self.device()
        self.exitlint("check", status=1)
        self.env["PATH"] = str(self.scratch)
        self.assert_error("gdb")

    def test_gdb_that_ends_at_once(self):
        self.device()
        self.mock_gdb("exit 3")
        self.assert_error("gdb")

    def test_ptrace_is_refused(self):
        self.device()
        self.write({"refuse.c": "#include <errno.h>\nlong ptrace(int request, ...) { errno = EPERM; return -1; }\n"})
        self.compile("refuse.so", ["refuse.c"], "-shared", "-fPIC")
        self.mock_gdb(f'LD_PRELOAD="{self.root}/refuse.so" exec "{shutil.which("gdb")}" "$@"')
        self.assert_error("ptrace")

    def test_command_that_cannot_run(self):
        self.device()
        for command in ("./absent", "absent-command", "./device.c", "./build"):
            with self.subTest(command):
                self.assert_error(command, command)

    def test_program_whose_library_is_missing(self):
        self.sources({"device.c": DEVICE, "host.c": device_host()})
        self.compile("libdevice.so", ["device.c"], "-g", "-shared", "-fPIC")
        self.compile("program", ["host.c"], "-g", "-L.", "-ldevice")
        done = self.confirm()
        self.assertIn(done.returncode, (0, 2))
        self.assertIn("libdevice.so", done.stderr)
        self.assertNotIn("debug information", done.stdout + done.stderr)

    def test_no_debug_information(self):
        units = self.sources({"device.c": DEVICE, "host.c": device_host()})
        for flag in ("-g0", "-s"):
            with self.subTest(flag):
                self.compile("program", units, flag)
                self.assert_error("debug information")

    def test_no_debug_information_in_the_library(self):
        self.sources({"device.c": DEVICE, "host.c": device_host()})
        self.compile("libdevice.so", ["device.c"], "-shared", "-fPIC")
        self.compile("program", ["host.c"], "-g", "-L.", "-ldevice", "-Wl,-rpath,$ORIGIN")
        self.assert_error("debug information")

    def test_program_that_lacks_the_code_is_no_error(self):
        self.sources({"device.c": DEVICE, "host.c": "int main(void) { return 0; }\n"})
        self.compile("program", ["host.c"], "-g")
        self.assert_outcome("not-reached")

    def age(self, name):
        hour_ago = time.time() - 3600
        os.utime(self.root / name, (hour_ago, hour_ago))

    def test_program_older_than_its_source(self):
        self.device()
        self.age("program")
        self.write({"device.c": "\n\n\n" + DEVICE})
        self.assert_error("older")
        self.assert_error("older", "sh", "-c", "./program; true")

    def test_library_older_than_its_source(self):
        self.sources({"device.c": DEVICE, "host.c": device_host()})
        self.compile("libdevice.so", ["device.c"], "-g", "-shared", "-fPIC")
        self.age("libdevice.so")
        self.write({"device.c": "\n" * 40 + DEVICE})
        self.compile("program", ["host.c"], "-g", "-L.", "-ldevice", "-Wl,-rpath,$ORIGIN")
        self.assert_error("libdevice.so.* older")

    def test_old_program_with_a_rebuilt_library_is_no_error(self):
        self.sources({"device.c": DEVICE, "host.c": device_host()})
        self.compile("libdevice.so", ["device.c"], "-g", "-shared", "-fPIC")
        self.compile("program", ["host.c"], "-g", "-L.", "-ldevice", "-Wl,-rpath,$ORIGIN")
        self.age("host.c")
        self.age("program")
        self.assert_confirmed()

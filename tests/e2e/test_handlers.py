"""`exitlint handlers`: waits, narrowing and JSON."""
import json

from support import ProjectTest

TARGETS = {
    "server": {"server.c": """\
        #include <pthread.h>
        #include <semaphore.h>
        #include <stdlib.h>
        #define LOCK pthread_mutex_lock
        void core_start(void); extern pthread_t worker;
        static pthread_mutex_t state;
        static pthread_cond_t idle;
        static sem_t done;
        static void reap(void) { pthread_join(worker, NULL); }
        static void settle(void) { LOCK(&state); pthread_cond_wait(&idle, &state); pthread_mutex_unlock(&state); }
        static void drain(void) { sem_wait(&done); }
        static void greet(void) {}
        int main(void) { sem_init(&done, 0, 0); atexit(reap); atexit(settle);
                         atexit(drain); atexit(greet); core_start(); }
        """},
    "admin-tool": {"tool.c": "#include <stdlib.h>\nstatic void bye(void) {}\nint main(void) { atexit(bye); }\n"},
    "core": {"core.c": """\
        #include <pthread.h>
        static pthread_mutex_t table;
        void core_start(void) {}
        __attribute__((destructor)) static void core_stop(void)
        { pthread_mutex_lock(&table); pthread_mutex_unlock(&table); }
        """},
    "plugin": {"plugin.c": "__attribute__((destructor)) static void unplug(void) {}\n"},
}


class Handlers(ProjectTest):
    def build(self, names_targets=True):
        entries = []
        for target, files in TARGETS.items():
            self.write(files)
            folder = f"CMakeFiles/{target}.dir/" if names_targets else ""
            entries += [{"directory": str(self.root), "file": name,
                         "arguments": ["cc", "-c", name, "-o", f"{folder}{name}.o"]}
                        for name in files]
        self.write({"compile_commands.json": json.dumps(entries)})

    def listed(self, *words):
        handlers = json.loads(self.exitlint("handlers", "--format", "json", *words).stdout)["handlers"]
        return {handler["name"]: handler for handler in handlers}

    def test_waits_are_shown_and_narrow_the_list(self):
        self.build()
        text = self.exitlint("handlers").stdout
        for line in ("joins a thread in pthread_join  server.c:9",
                     "waits on a condition in pthread_cond_wait  server.c:10",
                     "waits on a semaphore in sem_wait  server.c:11"):
            self.assertIn(f"\n        {line}\n", text)
        self.assertCountEqual(self.listed("--locks"), ["settle", "core_stop"])
        self.assertCountEqual(self.listed("--waits"), ["reap", "settle", "drain"])
        self.assertCountEqual(self.listed("--locks", "--waits"), ["reap", "settle", "drain", "core_stop"])
        self.assertIn("2 exit handlers are left out",
                      self.exitlint("handlers", "--waits", "--program", "admin-tool").stdout)

    def test_a_program_has_its_own_and_those_of_the_libraries_that_it_may_load(self):
        self.build()
        listed = self.listed("--program", "admin-tool")
        self.assertEqual({name: handler["programs"] for name, handler in listed.items()},
                         {"bye": ["admin-tool"], "unplug": ["plugin"]})
        self.assertIn("1 handler is left out", self.exitlint("handlers", "--program", "admin-tool").stdout)
        self.assertCountEqual(self.listed("--program=server"),
                              ["reap", "settle", "drain", "greet", "core_stop", "unplug"])
        self.assertCountEqual(self.listed("--program", "core"), ["core_stop"])
        self.assertIn("the programs are admin-tool, server; the libraries are core, plugin",
                      self.exitlint("handlers", "--program", "client", status=2).stderr)

    def test_with_no_targets_a_program_is_known_by_its_main(self):
        self.build(names_targets=False)
        for name in ("tool", "tool.c"):
            self.assertCountEqual(self.listed("--program", name), ["bye", "unplug"])
        self.assertIn("the programs are server.c, tool.c", self.exitlint("handlers", "--program", "x", status=2).stderr)

"""What a build, a shared object and the models say about a library's unloading."""
import json

from support import ProjectTest

PLUGIN = """
#include <pthread.h>
#include <stdlib.h>

static pthread_key_t key;
static void drop(void *value) { free(value); }

void plugin_run(void)
{
    pthread_key_create(&key, drop);
    pthread_setspecific(key, malloc(8));
}
"""

HOST = """
#include <dlfcn.h>
#include <pthread.h>

static void *use(void *unused)
{
    void *plugin = dlopen("./libplugin.so", RTLD_NOW);
    ((void (*)(void))dlsym(plugin, "plugin_run"))();
    dlclose(plugin);
    return unused;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, use, NULL);
    return pthread_join(thread, NULL);
}
"""

LISTENER = """
void %s(%s);
void %s(%s);
static void listen(void) {}
void plugin_run(void) { %s; }
#ifdef FIXED
__attribute__((destructor)) static void stop(void) { %s; }
#endif
"""


class UnloadTest(ProjectTest):
    def evidence(self, *words):
        done = self.exitlint("check", "--rule", "-all,unload-dangling", "--unproven", "--format", "json", *words)
        return [(finding["verdict"], finding["evidence"]) for finding in json.loads(done.stdout)["findings"]]

    def test_a_target_without_position_independent_code_is_part_of_its_program(self):
        self.project({"plugin.c": PLUGIN}, ["-fPIC"])
        self.assertEqual(self.evidence(), [("plausible", ["unloaded"])])
        self.project({"plugin.c": PLUGIN}, ["-fPIE"])
        self.assertEqual(self.evidence(), [("unproven", ["linked-in"])])

    def test_a_named_object_shows_its_link_flags(self):
        self.project({"plugin.c": PLUGIN}, ["-fPIC"])
        self.write({"host.c": HOST})
        self.run_program("cc", "-pthread", "host.c", "-ldl", "-o", "host")
        for flags, expected in (([], ("plausible", ["unloaded"])),
                                (["-Wl,-z,nodelete"], ("unproven", ["stays-loaded"]))):
            with self.subTest(flags):
                self.run_program("cc", "-shared", "-fPIC", *flags, "plugin.c", "-o", "libplugin.so")
                self.assertEqual(self.run_program("./host", status=None).returncode < 0, not flags)
                self.assertEqual(self.evidence("--library", "libplugin.so"), [expected])

    def assert_kept_until(self, keep, drop):
        def declared(call):
            name, arguments = call[:-1].split("(")
            return name, ", ".join("void (*)(void)" if word in ("listen", "NULL") else "long"
                                   for word in arguments.split(", "))

        source = "#include <stddef.h>\n" + LISTENER % (*declared(keep), *declared(drop), keep, drop)
        self.project({"plugin.c": source}, ["-fPIC"])
        self.assertEqual(self.evidence(), [("plausible", ["unloaded"])])
        self.project({"plugin.c": source}, ["-fPIC", "-DFIXED"])
        self.assertEqual(self.evidence(), [])

    def test_libraries_keep_a_callback_until_it_is_replaced_or_dropped(self):
        for keep, drop in (("XSetErrorHandler(listen)", "XSetErrorHandler(NULL)"),
                           ("xmlSetGenericErrorFunc(0, listen)", "xmlSetGenericErrorFunc(0, NULL)"),
                           ("g_timeout_add(5, listen, 0)", "g_source_remove(1)"),
                           ("g_log_set_handler(0, 0, listen, 0)", "g_log_remove_handler(0, 1)"),
                           ("Tcl_CreateExitHandler(listen, 0)", "Tcl_DeleteExitHandler(listen, 0)")):
            with self.subTest(keep):
                self.assert_kept_until(keep, drop)

    def test_a_row_describes_a_host_that_is_out_of_sight(self):
        self.write({".exitlint.yml": """
            models:
              - {match: host_listen, keeps_callback: 1, list: listeners, repeat: true}
              - {match: host_forget, drops_callback: listeners}
            """})
        self.assert_kept_until("host_listen(listen)", "host_forget(listen)")

"""Several programs in one compile database that names no targets."""
from support import ProjectTest

SHARED = """#include <pthread.h>
#include <stdlib.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
void status(void) { pthread_mutex_lock(&lock); pthread_mutex_unlock(&lock); }
void serve(int port) { pthread_mutex_lock(&lock); if (!port) exit(1); pthread_mutex_unlock(&lock); }
"""
PROGRAM = """#include <stdlib.h>
void status(void);
void serve(int port);
int main(int count, char **words) {{ {} return 0; }}
"""
TOOL_WITH_A_JOB = """#include <pthread.h>
#include <stdlib.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
struct Job {{ virtual void run() = 0; }};
struct Main : Job {{ void run() override {{ {} }} }};
static void stop() {{ pthread_mutex_lock(&lock); pthread_mutex_unlock(&lock); }}
static void work(Job *job) {{ pthread_mutex_lock(&lock); job->run(); pthread_mutex_unlock(&lock); }}
int main() {{ atexit(stop); work(new Main); }}
"""


class Programs(ProjectTest):
    def check(self, client):
        self.write({"shared.c": SHARED, "server.c": PROGRAM.format("serve(count - 1);"),
                    "client.c": PROGRAM.format(client)})
        return self.findings("shared.c", "server.c", "client.c", "--")

    def test_a_handler_does_not_pair_with_shared_code_that_its_program_never_uses(self):
        self.assertEqual(self.check("atexit(status);"), [])

    def test_a_handler_pairs_with_shared_code_that_its_program_uses(self):
        self.assertEqual(self.check("atexit(status); serve(count);"), [("exit-deadlock", "shared.c", 5)])

    def test_each_program_calls_its_own_class_of_a_name(self):
        names = [f"tool{i}.cpp" for i in range(4)]
        for guilty in names:
            with self.subTest(guilty):
                self.write({name: TOOL_WITH_A_JOB.format("exit(1);" if name == guilty else "") for name in names})
                self.assertEqual(self.findings(*names, "--"), [("exit-deadlock", guilty, 7)])

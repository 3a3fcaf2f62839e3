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


class Programs(ProjectTest):
    def check(self, client):
        self.write({"shared.c": SHARED, "server.c": PROGRAM.format("serve(count - 1);"),
                    "client.c": PROGRAM.format(client)})
        return self.findings("shared.c", "server.c", "client.c", "--")

    def test_a_handler_does_not_pair_with_shared_code_that_its_program_never_uses(self):
        self.assertEqual(self.check("atexit(status);"), [])

    def test_a_handler_pairs_with_shared_code_that_its_program_uses(self):
        self.assertEqual(self.check("atexit(status); serve(count);"), [("exit-deadlock", "shared.c", 5)])

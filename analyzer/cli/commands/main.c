#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/console/output.h"

#include <signal.h>

int main(int argc, char **argv)
{
    /* A closed pipe and a file size limit come back as errors from write(). */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    g_set_printerr_handler(output_to_stderr);
    return (int)commands_run((const char *const *)argv + (argc > 0));
}

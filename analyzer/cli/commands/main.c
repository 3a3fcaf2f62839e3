#include "analyzer/cli/commands/commands.h"
#include "analyzer/cli/console/output.h"
#include "db/base/memory.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* GLib's own fatal errors are failures to get memory or a thread, so this allocates nothing. */
static void fail_in_glib(const char *domain, GLogLevelFlags level, const char *message, gpointer cap)
{
    (void)domain;
    (void)level;
    (void)fprintf(stderr, "exitlint: error: %s%s\n", message, (const char *)cap);
    _exit(STATUS_ERROR);
}

int main(int argc, char **argv)
{
    /* A closed pipe and a file size limit come back as errors from write(). */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    g_set_printerr_handler(output_to_stderr);
    g_autofree char *cap = memory_cap_note();
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION, fail_in_glib, cap);
    return (int)commands_run((const char *const *)argv + (argc > 0));
}

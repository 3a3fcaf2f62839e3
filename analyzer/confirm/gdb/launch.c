#include "analyzer/confirm/gdb/launch.h"

#include "db/base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* gdb cannot start a script, and would give the command its own channel. A shell solves both. */
#define REDIRECT "exec \"$@\" <&3 >&4 2>&4 3<&- 4>&-"
static const int command_fds[] = {3, 4};

static void prepare_child(gpointer launch)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    (void)signal(SIGPIPE, SIG_DFL);
    sigprocmask(SIG_SETMASK, &((Launch *)launch)->usual, NULL);
}

static void defer_signals(Launch *launch)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t deferred;
    sigemptyset(&deferred);
    for (guint i = 0; i < G_N_ELEMENTS(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&deferred, endings[i]);
    }
    sigprocmask(SIG_BLOCK, &deferred, &launch->usual);
    launch->interrupt = signalfd(-1, &deferred, SFD_CLOEXEC);
}

/* gdb needs a POSIX shell and sets the size of the screen, and the command should notice neither. */
static void restore_variable(GStrvBuilder *words, const char *name)
{
    g_autofree char *line = g_getenv(name) ? g_strdup_printf("set environment %s=%s", name, g_getenv(name))
                                           : g_strdup_printf("unset environment %s", name);
    g_strv_builder_add_many(words, "-ex", line, NULL);
}

static char **gdb_words(const char *gdb, const char *const *command)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, gdb, "--nx", "--quiet", "--interpreter=mi3", NULL);
    restore_variable(words, "SHELL");
    restore_variable(words, "LINES");
    restore_variable(words, "COLUMNS");
    g_strv_builder_add_many(words, "--args", "/bin/sh", "-c", REDIRECT, "sh", NULL);
    g_strv_builder_addv(words, (const char **)command);
    return g_strv_builder_end(words);
}

/* Each run reads a file from where this process's input stands, and leaves it there. */
static int open_input(void)
{
    if (isatty(STDIN_FILENO) || fcntl(STDIN_FILENO, F_GETFD) < 0)
        return open("/dev/null", O_RDONLY | O_CLOEXEC);
    off_t offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
    int file = offset < 0 ? -1 : open("/proc/self/fd/0", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    lseek(file, offset, SEEK_SET);
    return file;
}

static bool spawn(Launch *launch, char **words, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(error, "cannot start gdb: %s", g_strerror(errno));
    launch->channel = ends[0];
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "SHELL", "/bin/sh", TRUE);
    const int ours[] = {open_input(), fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)};
    bool started = g_spawn_async_with_pipes_and_fds(
        NULL, (const char *const *)words, (const char *const *)environment, G_SPAWN_DO_NOT_REAP_CHILD,
        prepare_child, launch, ends[1], ends[1], ends[1], ours, command_fds, G_N_ELEMENTS(ours), &launch->pid,
        NULL, NULL, NULL, error);
    close(ours[0]);
    close(ours[1]);
    close(ends[1]);
    return started;
}

bool launch_start(Launch *launch, const char *const *command, GError **error)
{
    g_autofree char *gdb = g_find_program_in_path("gdb");
    if (!gdb)
        return FAIL(error, "`confirm` needs gdb, which is not on the PATH; on Debian, `apt-get install gdb`");
    g_autofree char *program = g_find_program_in_path(command[0]);
    if (!program)
        return FAIL(error, "cannot run '%s': there is no such program, or it is not executable", command[0]);
    *launch = (Launch){.channel = -1};
    defer_signals(launch);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    g_auto(GStrv) words = gdb_words(gdb, command);
    if (spawn(launch, words, error))
        return true;
    launch_end(launch, NULL);
    return false;
}

/* A process becomes this one's child when its parent has gone, so each round reaps a generation. */
static gboolean reap(gpointer pid, G_GNUC_UNUSED gpointer value, G_GNUC_UNUSED gpointer data)
{
    pid_t ended = waitpid(GPOINTER_TO_INT(pid), NULL, WNOHANG);
    if (ended != 0)
        return ended > 0;
    kill(GPOINTER_TO_INT(pid), SIGKILL);
    return waitpid(GPOINTER_TO_INT(pid), NULL, 0) > 0;
}

void launch_end(Launch *launch, GHashTable *traced)
{
    if (launch->pid) {
        kill(launch->pid, SIGKILL);
        waitpid(launch->pid, NULL, 0);
    }
    while (traced && g_hash_table_foreach_remove(traced, reap, NULL))
        continue;
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    close(launch->channel);
    close(launch->interrupt);
    sigprocmask(SIG_SETMASK, &launch->usual, NULL);
}

#include "analyzer/cli/console/output.h"

#include "db/base/error.h"
#include "reports/escape/defuse.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_HELD_MIB = 256 }; /* docs/limits.md states it */

bool output_is_stdout(const char *path)
{
    return !path || g_str_equal(path, "-");
}

/* Returns 0 or an errno value. */
static int write_all(int fd, const GString *text)
{
    for (gsize done = 0; done < text->len;) {
        ssize_t count = write(fd, text->str + done, text->len - done);
        if (count >= 0)
            done += (gsize)count;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

static int append_to(const char *path, const GString *text)
{
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno;
    int failure = write_all(fd, text);
    close(fd);
    return failure;
}

static int write_and_rename(const char *path, const GString *text)
{
    g_autofree char *temporary = g_strconcat(path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno;
    struct stat old;
    if (stat(path, &old) == 0)
        fchmod(fd, old.st_mode & ALLPERMS);
    int failure = write_all(fd, text);
    if (close(fd) != 0 && !failure)
        failure = errno;
    if (!failure && rename(temporary, path) != 0)
        failure = errno;
    if (failure)
        unlink(temporary);
    return failure;
}

/* Signals wait, so that Ctrl-C leaves no temporary file. A symbolic link keeps pointing at the new text. */
static int replace_file(const char *path, const GString *text)
{
    g_autofree char *resolved = realpath(path, NULL);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int failure = write_and_rename(resolved ? resolved : path, text);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

bool output_is_stream(const char *path)
{
    struct stat status;
    return g_str_has_prefix(path, "/dev/std") || g_str_has_prefix(path, "/dev/fd/") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

static bool succeeded(int failure, const char *path, GError **error)
{
    return !failure || failure == EPIPE ||
           FAIL(error, "cannot write %s: %s", output_is_stdout(path) ? "to standard output" : path,
                g_strerror(failure));
}

bool output_write(const char *path, const GString *text, GError **error)
{
    if (output_is_stdout(path))
        return succeeded(write_all(STDOUT_FILENO, text), path, error);
    return succeeded(output_is_stream(path) ? append_to(path, text) : replace_file(path, text), path, error);
}

bool output_append(const char *path, const GString *text, GError **error)
{
    return succeeded(append_to(path, text), path, error);
}

struct Outlet {
    const char *path;
    int fd;        /* of a stream, or -1 */
    GString *held; /* for a regular file */
    bool has_reader;
};

Outlet *outlet_open(const char *path, GError **error)
{
    bool is_named_stream = !output_is_stdout(path) && output_is_stream(path);
    int fd = is_named_stream ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (is_named_stream && fd < 0 && !succeeded(errno, path, error))
        return NULL;
    Outlet outlet = {path, output_is_stdout(path) ? STDOUT_FILENO : fd, g_string_new(NULL), true};
    return g_memdup2(&outlet, sizeof outlet);
}

bool outlet_is_stream(const Outlet *outlet)
{
    return outlet->fd >= 0;
}

bool outlet_has_reader(const Outlet *outlet)
{
    return outlet->has_reader;
}

bool outlet_write(Outlet *outlet, const GString *text, GError **error)
{
    if (outlet_is_stream(outlet)) {
        int failure = write_all(outlet->fd, text);
        outlet->has_reader = failure != EPIPE;
        return succeeded(failure, outlet->path, error);
    }
    if (outlet->held->len + text->len > (gsize)MAX_HELD_MIB << 20)
        return FAIL(error,
                    "%s is not written, since it would have more than %d MiB; standard output has no limit",
                    outlet->path, MAX_HELD_MIB);
    g_string_append_len(outlet->held, text->str, (gssize)text->len);
    return true;
}

bool outlet_finish(Outlet *outlet, GError **error)
{
    return outlet_is_stream(outlet) || output_write(outlet->path, outlet->held, error);
}

void outlet_free(Outlet *outlet)
{
    if (!outlet)
        return;
    if (outlet_is_stream(outlet) && !output_is_stdout(outlet->path))
        close(outlet->fd);
    g_string_free(outlet->held, true);
    g_free(outlet);
}

bool output_probe(const char *path, GError **error)
{
    if (output_is_stdout(path))
        return true;
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return succeeded(EISDIR, path, error);
    g_autofree char *resolved = realpath(path, NULL);
    g_autofree char *folder = g_path_get_dirname(resolved ? resolved : path);
    return output_is_stream(path) || succeeded(access(folder, W_OK) == 0 ? 0 : errno, path, error);
}

bool output_has_color(const Options *options)
{
    if (options->color != COLOR_AUTO)
        return options->color == COLOR_ALWAYS;
    const char *no_color = g_getenv("NO_COLOR");
    return !(no_color && *no_color) && output_is_stdout(options->output) && isatty(STDOUT_FILENO) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void output_to_stderr(const char *raw)
{
    g_autofree char *valid = g_utf8_make_valid(raw, -1);
    for (char *c = valid; *c; c++)
        if (g_ascii_iscntrl(*c) && *c != '\n' && *c != '\t')
            *c = '?';
    g_autoptr(GString) text = g_string_new(valid);
    defuse_text(text);
    fputs(text->str, stderr);
}

void output_message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = g_strconcat("exitlint: ", message, "\n", NULL);
    output_to_stderr(line);
}

void output_warnings(const GPtrArray *warnings)
{
    for (guint i = 0; i < warnings->len; i++)
        output_message("warning: %s", (const char *)warnings->pdata[i]);
}

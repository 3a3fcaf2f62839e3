#include "analyzer/git/git.h"

#include "db/base/error.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Reads both pipes to their ends, and closes them. */
static void drain(struct pollfd pipes[2], GString *texts[2])
{
    char buffer[BUFSIZ];
    while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
        if (poll(pipes, 2, -1) < 0)
            continue;
        for (int i = 0; i < 2; i++) {
            if (!pipes[i].revents)
                continue;
            ssize_t count = read(pipes[i].fd, buffer, sizeof buffer);
            if (count > 0) {
                g_string_append_len(texts[i], buffer, count);
            } else if (count == 0 || errno != EINTR) {
                close(pipes[i].fd);
                pipes[i].fd = -1;
            }
        }
    }
}

static GString *run(const char *folder, char **argv, GError **error)
{
    struct pollfd pipes[2] = {{.events = POLLIN}, {.events = POLLIN}};
    g_autoptr(GError) failure = NULL;
    GPid child = 0;
    if (!g_spawn_async_with_pipes(folder, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL,
                                  NULL, &child, NULL, &pipes[0].fd, &pipes[1].fd, &failure)) {
        (void)FAIL(error, "cannot run git: %s", failure->message);
        return NULL;
    }
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) complaint = g_string_new(NULL);
    drain(pipes, (GString *[]){output, complaint});
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        ;
    if (status == 0)
        return g_steal_pointer(&output);
    (void)FAIL(error, "git failed: %s", complaint->len ? g_strchomp(complaint->str) : "it gave no reason");
    return NULL;
}

GString *git_output(const char *folder, GError **error, ...)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    g_ptr_array_add(argv, "git");
    g_ptr_array_add(argv, "--no-optional-locks");
    va_list words;
    va_start(words, error);
    for (char *word = va_arg(words, char *); word; word = va_arg(words, char *))
        g_ptr_array_add(argv, word);
    va_end(words);
    g_ptr_array_add(argv, NULL);
    return run(folder, (char **)argv->pdata, error);
}

char *git_line(GString *output)
{
    if (!output)
        return NULL;
    if (g_str_has_suffix(output->str, "\n"))
        g_string_truncate(output, output->len - 1);
    return g_string_free(output, FALSE);
}

const char *git_next_field(const GString *output, gsize *offset)
{
    if (*offset >= output->len)
        return NULL;
    const char *field = output->str + *offset;
    *offset += strlen(field) + 1;
    return field;
}

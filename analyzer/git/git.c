#include "analyzer/git/git.h"

#include "db/base/error.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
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

/* A hook's variables name its own repository and index. */
static char **environment_for(const GitCall *call)
{
    static const char *const local[] = {"GIT_DIR",
                                        "GIT_WORK_TREE",
                                        "GIT_INDEX_FILE",
                                        "GIT_COMMON_DIR",
                                        "GIT_PREFIX",
                                        "GIT_OBJECT_DIRECTORY",
                                        "GIT_ALTERNATE_OBJECT_DIRECTORIES"};
    char **environment = g_environ_unsetenv(g_get_environ(), "GIT_DIFF_OPTS");
    for (gsize i = 0; call->is_other_repository && i < G_N_ELEMENTS(local); i++)
        environment = g_environ_unsetenv(environment, local[i]);
    return environment;
}

/* A file needs nobody to feed it while git's output is read. Returns -1 with errno set on failure. */
static int input_file(const GString *input)
{
    int file = memfd_create("input", MFD_CLOEXEC);
    if (file < 0 || !input || pwrite(file, input->str, input->len, 0) == (ssize_t)input->len)
        return file;
    close(file);
    return -1;
}

static bool start(const GitCall *call, const char *const *argv, GPid *child, struct pollfd pipes[2],
                  GError **error)
{
    int input = input_file(call->input);
    if (input < 0)
        return FAIL(error, "cannot run git: %s", g_strerror(errno));
    g_auto(GStrv) environment = environment_for(call);
    bool is_started = g_spawn_async_with_pipes_and_fds(
        call->folder, argv, (const char *const *)environment, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
        NULL, NULL, input, -1, -1, NULL, NULL, 0, child, NULL, &pipes[0].fd, &pipes[1].fd, error);
    close(input);
    g_prefix_error(is_started ? NULL : error, "cannot run git: ");
    return is_started;
}

static GString *run(const GitCall *call, const char *const *argv, GError **error)
{
    struct pollfd pipes[2] = {{.events = POLLIN}, {.events = POLLIN}};
    GPid child = 0;
    if (!start(call, argv, &child, pipes, error))
        return NULL;
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) complaint = g_string_new(NULL);
    drain(pipes, (GString *[]){output, complaint});
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        ;
    if (status == 0 || (call->is_search && WIFEXITED(status) && WEXITSTATUS(status) == 1))
        return g_steal_pointer(&output);
    (void)FAIL(error, "git failed: %s", complaint->len ? g_strchomp(complaint->str) : "it gave no reason");
    return NULL;
}

GString *git_call(GitCall call, GError **error, ...)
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
    return run(&call, (const char *const *)argv->pdata, error);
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

GHashTable *git_field_set(GString *output)
{
    if (!output)
        return NULL;
    GHashTable *fields = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gsize offset = 0;
    for (const char *field; (field = git_next_field(output, &offset));)
        g_hash_table_add(fields, g_strdup(field));
    g_string_free(output, TRUE);
    return fields;
}

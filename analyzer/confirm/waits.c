#include "analyzer/confirm/waits.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>

static char *read_about(guint thread, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/task/%u/%s", thread, thread, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/* `call` is "running", or the number of a system call and its arguments. */
static guint64 endless_futex(const char *call)
{
    enum { NUMBER, ADDRESS, OPERATION, VALUE, TIMEOUT, COUNT };
    guint64 words[COUNT];
    char *rest = (char *)call;
    for (guint i = 0; i < COUNT; i++)
        words[i] = g_ascii_strtoull(rest, &rest, 0);
    guint64 operation = words[OPERATION] & (guint32)FUTEX_CMD_MASK;
    bool waits = operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET || operation == FUTEX_LOCK_PI;
    return words[NUMBER] == SYS_futex && waits && !words[TIMEOUT] ? words[ADDRESS] : 0;
}

static bool others_wait_forever(guint thread)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/task", thread);
    g_autoptr(GDir) tasks = g_dir_open(path, 0, NULL);
    for (const char *name; tasks && (name = g_dir_read_name(tasks));) {
        guint other = (guint)g_ascii_strtoull(name, NULL, 10);
        g_autofree char *call = read_about(other, "syscall");
        if (other != thread && !endless_futex(call))
            return false;
    }
    return tasks != NULL;
}

static guint64 count_wakings(guint thread)
{
    static const char key[] = "\nvoluntary_ctxt_switches:";
    g_autofree char *status = read_about(thread, "status");
    const char *line = strstr(status, key);
    return line ? g_ascii_strtoull(line + strlen(key), NULL, 10) : 0;
}

Wait wait_of(guint kernel_thread)
{
    g_autofree char *call = read_about(kernel_thread, "syscall");
    return (Wait){endless_futex(call), g_str_has_prefix(call, "running"), count_wakings(kernel_thread),
                  others_wait_forever(kernel_thread)};
}

#include "analyzer/confirm/blocking.h"

#include <linux/futex.h>
#include <pthread.h>
#include <stddef.h>
#include <string.h>
#include <sys/syscall.h>

/* A look wakes the thread itself, a few times. */
enum { LASTING_LOOKS = 4, OWN_WAKINGS = 8 };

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

void blocking_sense(Blocking *blocking, guint kernel_thread)
{
    if (blocking->thread != kernel_thread)
        *blocking = (Blocking){.thread = kernel_thread};
    g_autofree char *call = read_about(kernel_thread, "syscall");
    guint64 wakings = count_wakings(kernel_thread);
    blocking->futex = endless_futex(call);
    blocking->is_trying = g_str_has_prefix(call, "running") || wakings > blocking->wakings + OWN_WAKINGS;
    blocking->wakings = wakings;
    blocking->is_alone = others_wait_forever(kernel_thread);
}

/* The futex of a mutex is its first word. For another kind of lock, the owner is no thread's id. */
static guint read_owner(const Blocking *blocking, Gdb *gdb, guint thread)
{
    guint64 address = blocking->futex + offsetof(pthread_mutex_t, __data.__owner);
    guint owner = (guint)gdb_evaluate(gdb, thread, "*(unsigned *)%" G_GUINT64_FORMAT, address);
    g_autofree char *path = g_strdup_printf("/proc/%u/task/%u", blocking->thread, owner);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? owner : 0;
}

bool blocking_judge(Blocking *blocking, Gdb *gdb, guint thread, bool is_at_lock, bool is_spin_lock)
{
    guint owner = is_at_lock && blocking->futex ? read_owner(blocking, gdb, thread) : 0;
    blocking->is_held_elsewhere = owner && owner != blocking->thread;
    bool is_stuck = is_at_lock && (blocking->futex || blocking->is_trying) && !blocking->is_held_elsewhere;
    bool is_hopeless = is_stuck && blocking->is_alone && (blocking->futex || is_spin_lock);
    blocking->streak = is_stuck ? blocking->streak + 1 : 0;
    blocking->alone_streak = is_hopeless ? blocking->alone_streak + 1 : 0;
    return (owner == blocking->thread && blocking->streak > 1) || blocking->alone_streak >= LASTING_LOOKS;
}

bool blocking_has_lasted(const Blocking *blocking)
{
    return blocking->streak >= LASTING_LOOKS;
}

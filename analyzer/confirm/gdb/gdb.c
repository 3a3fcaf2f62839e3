#include "analyzer/confirm/gdb/gdb.h"

#include "analyzer/confirm/gdb/launch.h"
#include "db/base/error.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* gdb answers nothing while it reads a large library's symbols. */
enum { PATIENCE_SECONDS = 300 };

struct Gdb {
    Launch launch;
    GString *unread;
    GQueue events;       /* json_t * */
    GHashTable *traced;  /* the ids of the command's processes */
    char *last_words;    /* what gdb said last, outside an answer */
    bool is_refused;     /* it has spoken of ptrace */
    const char *failure; /* why the conversation is over, or NULL */
};

static const char *const settings[] = {
    "mi-async on",
    "non-stop on",
    "detach-on-fork off",
    "confirm off",
    "disable-randomization off",
    "debuginfod enabled off",
    "debug-file-directory /dev/null", /* the system's libraries' would be read again for each process */
    "auto-load python-scripts off",
    "print frame-arguments none",
    "backtrace past-main off",
};

Gdb *gdb_open(const char *const *command, GError **error)
{
    Launch launch;
    if (!launch_start(&launch, command, error))
        return NULL;
    Gdb *gdb = g_new0(Gdb, 1);
    *gdb = (Gdb){.launch = launch, .unread = g_string_new(NULL), .traced = g_hash_table_new(NULL, NULL)};
    for (guint i = 0; i < G_N_ELEMENTS(settings); i++)
        gdb_tell(gdb, "-gdb-set %s", settings[i]);
    gdb_tell(gdb, "-interpreter-exec console \"handle all nostop noprint pass\"");
    gdb_tell(gdb, "-interpreter-exec console \"handle SIGINT nostop noprint pass\"");
    gdb_tell(gdb, "-interpreter-exec console \"handle SIGABRT SIGSEGV SIGBUS SIGILL SIGFPE stop\"");
    return gdb;
}

static void free_record(gpointer record)
{
    json_decref(record);
}

void gdb_close(Gdb *gdb)
{
    launch_end(&gdb->launch, gdb->traced);
    g_string_free(gdb->unread, TRUE);
    g_queue_clear_full(&gdb->events, free_record);
    g_hash_table_unref(gdb->traced);
    g_free(gdb->last_words);
    g_free(gdb);
}

static bool read_more(Gdb *gdb, gint64 until)
{
    struct pollfd fds[] = {{gdb->launch.channel, POLLIN, 0}, {gdb->launch.interrupt, POLLIN, 0}};
    gint64 left = CLAMP(until - g_get_monotonic_time(), 0, PATIENCE_SECONDS * (gint64)G_USEC_PER_SEC);
    if (gdb->failure || poll(fds, G_N_ELEMENTS(fds), (int)((left + 999) / 1000)) <= 0)
        return false;
    char chunk[1 << 16];
    ssize_t size = fds[1].revents ? 0 : read(gdb->launch.channel, chunk, sizeof chunk);
    if (size > 0)
        g_string_append_len(gdb->unread, chunk, size);
    else
        gdb->failure = fds[1].revents ? "the run was interrupted" : "gdb ended early";
    return size > 0;
}

static void note_words(Gdb *gdb, const char *words)
{
    if (!g_ascii_isalpha(*words))
        return;
    gdb->is_refused |= strstr(words, "ptrace") != NULL;
    g_free(gdb->last_words);
    gdb->last_words = g_strstrip(g_strdup(words));
}

static json_t *read_record(Gdb *gdb, gint64 until)
{
    const char *end;
    while (!(end = memchr(gdb->unread->str, '\n', gdb->unread->len)))
        if (!read_more(gdb, until))
            return NULL;
    g_autofree char *line = g_strndup(gdb->unread->str, end - gdb->unread->str);
    g_string_erase(gdb->unread, 0, end + 1 - gdb->unread->str);
    json_t *record = mi_parse(line);
    note_words(gdb, mi_text(record, mi_is(record, "^error") ? "msg" : "text"));
    if (mi_is(record, "=thread-group-started"))
        g_hash_table_add(gdb->traced, GUINT_TO_POINTER(mi_number(record, "pid")));
    return record;
}

static json_t *await_answer(Gdb *gdb)
{
    gint64 until = g_get_monotonic_time() + PATIENCE_SECONDS * (gint64)G_USEC_PER_SEC;
    json_t *record;
    while ((record = read_record(gdb, until)) && *mi_text(record, "^") != '^')
        g_queue_push_tail(&gdb->events, record);
    if (!record && !gdb->failure)
        gdb->failure = "gdb does not answer";
    if (mi_is(record, "^error"))
        g_clear_pointer(&record, free_record);
    return record;
}

G_GNUC_PRINTF(2, 0) static json_t *ask_with(Gdb *gdb, const char *format, va_list arguments)
{
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    g_autofree char *line = g_strconcat(command, "\n", NULL);
    send(gdb->launch.channel, line, strlen(line), MSG_NOSIGNAL);
    return await_answer(gdb);
}

json_t *gdb_ask(Gdb *gdb, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *answer = ask_with(gdb, format, arguments);
    va_end(arguments);
    return answer;
}

bool gdb_tell(Gdb *gdb, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(json_t) answer = ask_with(gdb, format, arguments);
    va_end(arguments);
    return answer != NULL;
}

G_GNUC_PRINTF(1, 0) static char *quote_with(const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return mi_quote(text);
}

bool gdb_console(Gdb *gdb, guint thread, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = quote_with(format, arguments);
    va_end(arguments);
    return gdb_tell(gdb, "-interpreter-exec --thread %u --frame 0 --language c console %s", thread, line);
}

guint64 gdb_evaluate(Gdb *gdb, guint thread, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *expression = quote_with(format, arguments);
    va_end(arguments);
    g_autoptr(json_t) answer =
        gdb_ask(gdb, "-data-evaluate-expression --thread %u --frame 0 --language c %s", thread, expression);
    return mi_number(answer, "value");
}

/* gdb calls it "Thread 0x7f00 (LWP 12)", or "process 12" until it knows of threads. */
guint gdb_kernel_thread(Gdb *gdb, guint thread)
{
    g_autoptr(json_t) answer = gdb_ask(gdb, "-thread-info %u", thread);
    const char *space =
        strrchr(mi_text(json_array_get(json_object_get(answer, "threads"), 0), "target-id"), ' ');
    return space ? (guint)g_ascii_strtoull(space, NULL, 10) : 0;
}

bool gdb_start(Gdb *gdb, GError **error)
{
    if (gdb_tell(gdb, "-exec-run"))
        return true;
    if (gdb->is_refused)
        return FAIL(error, "gdb may not trace a process here, since ptrace is forbidden; in a container add "
                           "--cap-add=SYS_PTRACE, and elsewhere see kernel.yama.ptrace_scope");
    return gdb_check(gdb, error) && FAIL(error, "gdb cannot start the command: %s",
                                         gdb->last_words ? gdb->last_words : "it is silent");
}

json_t *gdb_next(Gdb *gdb, gint64 until)
{
    return g_queue_is_empty(&gdb->events) ? read_record(gdb, until) : g_queue_pop_head(&gdb->events);
}

bool gdb_check(const Gdb *gdb, GError **error)
{
    return !gdb->failure || FAIL(error, "%s%s%s", gdb->failure, gdb->last_words ? "; its last words: " : "",
                                 gdb->last_words ? gdb->last_words : "");
}

#include "analyzer/index/pool.h"

#include "db/base/error.h"
#include "db/base/memory.h"
#include "db/base/overlay_share.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define WATCH_MILLISECONDS 100
#define RETIRE_MEGABYTES 640 /* a worker that holds more between jobs is replaced */

#ifdef __SANITIZE_ADDRESS__
#define WORKER_OUTPUT G_SPAWN_STDOUT_TO_DEV_NULL
#else /* clang's driver complains about flags there, and its crash handler prints a page */
#define WORKER_OUTPUT (G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL)
#endif

typedef struct {
    GPid pid; /* 0 while there is no process */
    int socket;
    bool has_greeted;
    void *tag; /* of its job, or NULL */
    JobKind kind;
    gint64 started;
} Worker;

struct Pool {
    PoolOptions options;
    char *program;
    Worker *workers;
    guint busy;
    pid_t pid;
    int overlay; /* a descriptor from overlay_share, or -1 */
};

static char *find_program(void)
{
    static const char *const folders[] = {"..", "../../libexec/exitlint", "../../lib/exitlint"};
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    for (guint i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *folder = g_canonicalize_filename(folders[i], self);
        g_autofree char *program = g_build_filename(folder, "exitlint-worker", NULL);
        if (g_file_test(program, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&program);
    }
    return g_canonicalize_filename("../exitlint-worker", self);
}

Pool *pool_new(const PoolOptions *options)
{
    Pool *pool = g_new0(Pool, 1);
    pool->options = *options;
    pool->program = options->program ? g_strdup(options->program) : find_program();
    pool->workers = g_new0(Worker, options->count);
    pool->pid = getpid();
    pool->overlay = -1;
    return pool;
}

/* A worker ends by itself when its socket closes. Returns its wait status. */
static int stop(Worker *worker, bool by_force)
{
    int status = 0;
    if (by_force)
        kill(worker->pid, SIGKILL);
    close(worker->socket);
    while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    *worker = (Worker){0};
    return status;
}

void pool_free(Pool *pool)
{
    for (guint i = 0; i < pool->options.count; i++)
        if (pool->workers[i].pid)
            stop(&pool->workers[i], pool->workers[i].tag != NULL);
    if (pool->overlay >= 0)
        close(pool->overlay);
    g_free(pool->workers);
    g_free(pool->program);
    g_free(pool);
}

bool pool_has_room(const Pool *pool)
{
    return pool->busy < pool->options.count;
}

bool pool_is_idle(const Pool *pool)
{
    return pool->busy == 0;
}

/* In the new process, which is to die with this one and to inherit the overlay. */
static void prepare_child(void *data)
{
    const Pool *pool = data;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != pool->pid || (pool->overlay >= 0 && fcntl(pool->overlay, F_SETFD, 0) != 0))
        _exit(EXIT_FAILURE);
}

static bool share_overlay(Pool *pool, GError **error)
{
    if (pool->overlay >= 0 || overlay_is_empty(pool->options.overlay))
        return true;
    pool->overlay = overlay_share(pool->options.overlay, pool->options.root);
    return pool->overlay >= 0 || FAIL(error, "cannot hand git's files to a worker: %s", g_strerror(errno));
}

static bool start(Pool *pool, Worker *worker, GError **error)
{
    if (!share_overlay(pool, error))
        return false;
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return FAIL(error, "cannot start a worker: %s; try a lower -j", g_strerror(errno));
    g_autofree char *overlay = pool->overlay >= 0 ? g_strdup_printf("%d", pool->overlay) : NULL;
    char *words[] = {pool->program, overlay, NULL};
    g_autoptr(GError) failure = NULL;
    /* Clang parses a little faster from a heap of huge pages. */
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "GLIBC_TUNABLES", "glibc.malloc.hugetlb=1", FALSE);
    g_spawn_async_with_fds(NULL, words, environment, G_SPAWN_DO_NOT_REAP_CHILD | WORKER_OUTPUT, prepare_child,
                           pool, &worker->pid, sockets[1], -1, -1, &failure);
    close(sockets[1]);
    worker->socket = sockets[0];
    if (!failure)
        return true;
    close(sockets[0]);
    return FAIL(error, "cannot start a worker: %s", failure->message);
}

bool pool_submit(Pool *pool, const Request *request, void *tag, GError **error)
{
    Worker *worker = pool->workers;
    while (worker->tag)
        worker++;
    if (!worker->pid && !start(pool, worker, error))
        return false;
    /* If the worker is gone, pool_wait finds that out. */
    g_autoptr(GByteArray) message = request_encode(request);
    message_send(worker->socket, message);
    worker->tag = tag;
    worker->kind = request->kind;
    worker->started = g_get_monotonic_time();
    pool->busy++;
    return true;
}

static guint64 resident_megabytes(const Worker *worker)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", worker->pid);
    g_autofree char *text = NULL;
    const char *second = g_file_get_contents(path, &text, NULL, NULL) ? strchr(text, ' ') : NULL;
    return second ? g_ascii_strtoull(second, NULL, 10) * (guint64)sysconf(_SC_PAGESIZE) >> 20 : 0;
}

static void end_job(Pool *pool, Worker *worker, JobResult *result)
{
    result->tag = g_steal_pointer(&worker->tag);
    result->kind = worker->kind;
    pool->busy--;
}

/* Takes `failure`. */
static void set_lost(JobResult *result, char *failure)
{
    reply_clear(&result->reply);
    g_clear_pointer(&result->raw, g_byte_array_unref);
    result->raw = g_byte_array_new_take((guint8 *)failure, strlen(failure) + 1);
    result->reply = (Reply){.failure = failure};
    result->is_lost = true;
}

static bool read_greeting(const Pool *pool, Worker *worker, GError **error)
{
    g_autoptr(GByteArray) message = message_receive(worker->socket);
    g_autofree char *cap = memory_cap_note();
    if (!message)
        return FAIL(error, "%s does not start%s; run it by hand to see why, such as a missing libclang",
                    pool->program, cap);
    Reader reader = {message->data, message->data + message->len, false};
    worker->has_greeted = true;
    return reader_key(&reader) == worker_identity() ||
           FAIL(error, "%s is from another build of exitlint; build or install both again", pool->program);
}

static void read_reply(Pool *pool, Worker *worker, JobResult *result)
{
    end_job(pool, worker, result);
    result->raw = message_receive(worker->socket);
    if (result->raw && reply_decode(result->raw, &result->reply)) {
        if (resident_megabytes(worker) > RETIRE_MEGABYTES)
            stop(worker, false);
        return;
    }
    int status = stop(worker, true);
    g_autofree char *cap = memory_cap_note();
    set_lost(result, WIFSIGNALED(status)
                         ? g_strdup_printf("the parser crashed (%s)%s", g_strsignal(WTERMSIG(status)), cap)
                         : g_strdup_printf("the parser crashed (status %d)%s", WEXITSTATUS(status), cap));
}

static void enforce_limits(Pool *pool, Worker *worker, JobResult *result)
{
    const PoolOptions *limits = &pool->options;
    gint64 age = g_get_monotonic_time() - worker->started;
    if (age > (gint64)limits->seconds * G_USEC_PER_SEC)
        set_lost(result, g_strdup_printf("parsing took more than %u s", limits->seconds));
    else if (age > WATCH_MILLISECONDS * G_TIME_SPAN_MILLISECOND &&
             resident_megabytes(worker) > limits->megabytes)
        set_lost(result, g_strdup_printf("parsing took more than %u MiB of memory", limits->megabytes));
    if (result->is_lost) {
        end_job(pool, worker, result);
        stop(worker, true);
    }
}

static bool poll_busy(const Pool *pool, struct pollfd *sockets, GError **error)
{
    for (guint i = 0; i < pool->options.count; i++)
        sockets[i] = (struct pollfd){pool->workers[i].tag ? pool->workers[i].socket : -1, POLLIN, 0};
    if (poll(sockets, pool->options.count, WATCH_MILLISECONDS) < 0 && errno != EINTR)
        return FAIL(error, "cannot wait for the workers: %s; try a lower -j", g_strerror(errno));
    return true;
}

static void watch_silent(Pool *pool, const struct pollfd *sockets, JobResult *result)
{
    for (guint i = 0; i < pool->options.count && !result->tag; i++)
        if (pool->workers[i].tag && !sockets[i].revents)
            enforce_limits(pool, &pool->workers[i], result);
}

static bool read_ready(Pool *pool, const struct pollfd *sockets, JobResult *result, GError **error)
{
    for (guint i = 0; i < pool->options.count && !result->tag; i++) {
        Worker *worker = &pool->workers[i];
        if (!sockets[i].revents)
            continue;
        if (worker->has_greeted)
            read_reply(pool, worker, result);
        else if (!read_greeting(pool, worker, error))
            return false;
    }
    return true;
}

bool pool_wait(Pool *pool, gint64 deadline, JobResult *result, GError **error)
{
    g_autofree struct pollfd *sockets = g_new(struct pollfd, pool->options.count);
    while (!result->tag && g_get_monotonic_time() < deadline) {
        if (!poll_busy(pool, sockets, error))
            return false;
        watch_silent(pool, sockets, result);
        if (!read_ready(pool, sockets, result, error))
            return false;
    }
    return true;
}

void outcome_clear(JobResult *result)
{
    reply_clear(&result->reply);
    g_clear_pointer(&result->raw, g_byte_array_unref);
}

/* exitlint-worker: parses units for exitlint, which talks to it as analyzer/index/protocol.h says. */
#include "analyzer/extract/worker/jobs.h"
#include "db/base/memory.h"
#include "db/base/overlay_share.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MIN_STACK_SIZE ((size_t)8 << 20)
#define MALLOC_STEP (32 << 20)

static bool answer(Session *session)
{
    g_autoptr(GByteArray) message = message_receive(STDIN_FILENO);
    Request request = {0};
    g_autoptr(GByteArray) reply =
        message && request_decode(message, &request) ? job_run(session, &request) : NULL;
    request_clear(&request);
    return reply && message_send(STDIN_FILENO, reply);
}

static void *serve(void *tree)
{
    /* LLVM replaces the thread's signal stack, and AddressSanitizer expects to find its own at the end. */
    stack_t signal_stack;
    sigaltstack(NULL, &signal_stack);
    g_autoptr(Session) session = session_new(tree);
    while (answer(session))
        continue;
    sigaltstack(&signal_stack, NULL);
    return NULL;
}

/* Clang recurses as deep as an expression nests. The stack is smaller only where memory is short. */
static bool serve_on_large_stack(FileTree *tree)
{
    for (size_t size = large_stack_size(); size >= MIN_STACK_SIZE; size /= 2) {
        pthread_attr_t attributes;
        pthread_t thread;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, size);
        int failure = pthread_create(&thread, &attributes, serve, tree);
        pthread_attr_destroy(&attributes);
        if (!failure)
            return pthread_join(thread, NULL) == 0;
    }
    return false;
}

/* Clang's driver starts programs from folders that the flags name, as when it asks which GPU is "native". */
static void forbid_programs(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_execve, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_execveat, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {G_N_ELEMENTS(steps), steps};
    /* Without the flag, older kernels slow a filtered process down with a mitigation of Spectre. */
    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0)
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter);
}

/* A unit's flags already say what CPATH and its like did. A variable could change a parse unnoticed, as
 * HIP_PATH does, or make clang's driver write a file. */
static void clear_environment(void)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        g_unsetenv(*name);
}

static void prepare_process(void)
{
    forbid_programs();
    clear_environment();
    /* Parse on our thread, and let a crash end the process: the indexer recovers better than libclang can. */
    g_setenv("LIBCLANG_NOTHREADS", "1", true);
    g_setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", true);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
#ifdef M_TOP_PAD
    /* Keep one unit's memory for the next, which saves faulting it in again. */
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TOP_PAD, MALLOC_STEP);
    mallopt(M_MMAP_THRESHOLD, MALLOC_STEP);
    mallopt(M_TRIM_THRESHOLD, 8 * MALLOC_STEP);
#endif
}

/* `shared` is the number of the overlay's descriptor, or NULL. */
static bool serve_files(const char *shared)
{
    g_autofree char *root = NULL;
    g_autoptr(Overlay) overlay = shared ? overlay_map((int)g_ascii_strtoll(shared, NULL, 10), &root) : NULL;
    if (shared && !overlay)
        return false;
    g_autoptr(FileTree) tree = file_tree_new(root ? root : "/", overlay);
    g_autoptr(Mount) mount = overlay ? mount_new(tree) : NULL;
    watch_mount(mount);
    bool has_served = serve_on_large_stack(tree);
    watch_mount(NULL);
    return has_served;
}

int main(int count, char **words)
{
    prepare_process();
    g_autoptr(GByteArray) greeting = g_byte_array_new();
    bytes_put_key(greeting, worker_identity());
    if (!message_send(STDIN_FILENO, greeting)) {
        g_printerr("exitlint-worker works, but is only for exitlint to start\n");
        return EXIT_FAILURE;
    }
    return chdir("/") == 0 && serve_files(count > 1 ? words[1] : NULL) ? EXIT_SUCCESS : EXIT_FAILURE;
}

#include "analyzer/extract/worker/watch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

/* The names that libclang calls. Which of them depends on how it was built: with large files, fortified, or
 * for glibc before 2.33. */
#define NAMED(name) __asm__(name)
#define ALSO_NAMED(name, first) __asm__(name) __attribute__((alias(first)))
int watched_open(const char *path, int flags, ...) NAMED("open");
int watched_open64(const char *path, int flags, ...) ALSO_NAMED("open64", "open");
int watched_open_fortified(const char *path, int flags) NAMED("__open_2");
int watched_open64_fortified(const char *path, int flags) ALSO_NAMED("__open64_2", "__open_2");
int watched_stat(const char *path, struct stat *status) NAMED("stat");
int watched_stat64(const char *path, struct stat *status) ALSO_NAMED("stat64", "stat");
int watched_old_stat(int version, const char *path, struct stat *status) NAMED("__xstat");
int watched_old_stat64(int version, const char *path, struct stat *status) ALSO_NAMED("__xstat64", "__xstat");
int watched_access(const char *path, int permission) NAMED("access");
DIR *watched_opendir(const char *path) NAMED("opendir");
G_STATIC_ASSERT(sizeof(struct stat) == sizeof(struct stat64));

/* Those functions have no parameter to take it by. */
static _Thread_local const Watch *current; /* NOLINT(cppcoreguidelines-avoid-non-const-global-variables) */

void watch_start(const Watch *watch)
{
    current = watch;
}

void watch_stop(void)
{
    current = NULL;
}

static void note(const char *path, AccessKind kind, unsigned mode)
{
    if (!current)
        return;
    int error = errno;
    Access access = {arena_string(current->arena, path), kind, mode};
    g_array_append_val(current->accesses, access);
    errno = error;
}

static unsigned mode_at(int descriptor, const char *path)
{
    int error = errno;
    struct stat status;
    bool is_there = current && fstatat(descriptor, path, &status, *path ? 0 : AT_EMPTY_PATH) == 0;
    errno = error;
    return is_there ? status.st_mode : 0;
}

int watched_open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    int descriptor = openat(AT_FDCWD, path, flags, creates ? va_arg(rest, mode_t) : 0);
    va_end(rest);
    if ((flags & O_ACCMODE) == O_RDONLY)
        note(path, ACCESS_READ, descriptor < 0 ? 0 : mode_at(descriptor, ""));
    return descriptor;
}

int watched_stat(const char *path, struct stat *status)
{
    int result = fstatat(AT_FDCWD, path, status, 0);
    note(path, ACCESS_TEST, result == 0 ? status->st_mode : 0);
    return result;
}

int watched_access(const char *path, int permission)
{
    note(path, ACCESS_TEST, mode_at(AT_FDCWD, path));
    return faccessat(AT_FDCWD, path, permission, 0);
}

DIR *watched_opendir(const char *path)
{
    int descriptor = openat(AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_NONBLOCK | O_CLOEXEC);
    note(path, ACCESS_LIST, descriptor < 0 ? 0 : S_IFDIR);
    return descriptor < 0 ? NULL : fdopendir(descriptor);
}

int watched_open_fortified(const char *path, int flags)
{
    return watched_open(path, flags);
}

int watched_old_stat(G_GNUC_UNUSED int version, const char *path, struct stat *status)
{
    return watched_stat(path, status);
}

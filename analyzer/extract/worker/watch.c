#include "analyzer/extract/worker/watch.h"

#include <dirent.h>
#include <dlfcn.h>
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
int watched_fstat(int descriptor, struct stat *status) NAMED("fstat");
int watched_fstat64(int descriptor, struct stat *status) ALSO_NAMED("fstat64", "fstat");
int watched_old_fstat(int version, int descriptor, struct stat *status) NAMED("__fxstat");
int watched_old_fstat64(int version, int descriptor, struct stat *status)
    ALSO_NAMED("__fxstat64", "__fxstat");
struct dirent *watched_readdir(DIR *listing) NAMED("readdir");
struct dirent *watched_readdir64(DIR *listing) ALSO_NAMED("readdir64", "readdir");
int watched_closedir(DIR *listing) NAMED("closedir");
G_STATIC_ASSERT(sizeof(struct stat) == sizeof(struct stat64));
G_STATIC_ASSERT(sizeof(struct dirent) == sizeof(struct dirent64));

/* Those functions have no parameter to take these by. */
static _Thread_local const Watch *current; /* NOLINT(cppcoreguidelines-avoid-non-const-global-variables) */
static Mount *mounted;                     /* NOLINT(cppcoreguidelines-avoid-non-const-global-variables) */

void watch_mount(Mount *mount)
{
    mounted = mount;
}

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

int watched_fstat(int descriptor, struct stat *status)
{
    int result = fstatat(descriptor, "", status, AT_EMPTY_PATH);
    if (result == 0 && mounted)
        mount_correct_status(mounted, descriptor, status);
    return result;
}

int watched_open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = creates ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    if ((flags & O_ACCMODE) != O_RDONLY)
        return openat(AT_FDCWD, path, flags, mode);
    int descriptor =
        mounted && !creates ? mount_open(mounted, path, flags) : openat(AT_FDCWD, path, flags, mode);
    struct stat status;
    note(path, ACCESS_READ,
         current && descriptor >= 0 && watched_fstat(descriptor, &status) == 0 ? status.st_mode : 0);
    return descriptor;
}

int watched_stat(const char *path, struct stat *status)
{
    int result = mounted ? mount_stat(mounted, path, status) : fstatat(AT_FDCWD, path, status, 0);
    note(path, ACCESS_TEST, result == 0 ? status->st_mode : 0);
    return result;
}

int watched_access(const char *path, int permission)
{
    struct stat status;
    if (current)
        watched_stat(path, &status);
    return mounted ? mount_access(mounted, path, permission) : faccessat(AT_FDCWD, path, permission, 0);
}

static DIR *open_listing(const char *path)
{
    int descriptor = openat(AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_NONBLOCK | O_CLOEXEC);
    return descriptor < 0 ? NULL : fdopendir(descriptor);
}

DIR *watched_opendir(const char *path)
{
    DIR *listing = mounted ? mount_opendir(mounted, path) : open_listing(path);
    note(path, ACCESS_LIST, listing ? S_IFDIR : 0);
    return listing;
}

/* The C library's own, of a function that it has under no other name. */
typedef union {
    void *address;
    struct dirent *(*read)(DIR *listing);
    int (*close)(DIR *listing);
} Original;

static Original original(const char *name)
{
    int error = errno;
    Original function = {dlsym(RTLD_NEXT, name)};
    errno = error;
    return function;
}

struct dirent *watched_readdir(DIR *listing)
{
    struct dirent *entry = NULL;
    return mounted && mount_readdir(mounted, listing, &entry) ? entry : original("readdir").read(listing);
}

int watched_closedir(DIR *listing)
{
    if (mounted)
        mount_forget_listing(mounted, listing);
    return original("closedir").close(listing);
}

int watched_open_fortified(const char *path, int flags)
{
    return watched_open(path, flags);
}

int watched_old_stat(G_GNUC_UNUSED int version, const char *path, struct stat *status)
{
    return watched_stat(path, status);
}

int watched_old_fstat(G_GNUC_UNUSED int version, int descriptor, struct stat *status)
{
    return watched_fstat(descriptor, status);
}

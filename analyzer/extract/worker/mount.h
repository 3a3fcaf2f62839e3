/* Answers the C library's calls from a FileTree, so that libclang cannot tell an overlay from a checkout.
 *
 * Each function does what its namesake does, errno included. */
#pragma once

#include "db/base/file_tree.h"

#include <dirent.h>

typedef struct Mount Mount;

/* `tree` must outlive it. */
Mount *mount_new(FileTree *tree);
void mount_free(Mount *mount);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mount, mount_free)

/* Only for reading. */
int mount_open(Mount *mount, const char *path, int flags);
int mount_stat(Mount *mount, const char *path, struct stat *status);
int mount_access(Mount *mount, const char *path, int permission);
DIR *mount_opendir(Mount *mount, const char *path);

/* Corrects what the kernel says of a descriptor, if that is from mount_open. Clang knows a file by its inode.
 */
void mount_correct_status(const Mount *mount, int descriptor, struct stat *status);

/* False if `listing` is not from mount_opendir. Otherwise it sets `entry` as readdir would. */
bool mount_readdir(Mount *mount, DIR *listing, struct dirent **entry);

/* Call it before any listing is closed. */
void mount_forget_listing(Mount *mount, DIR *listing);

/* What is to be analysed: the compile commands, and the root that stored paths are relative to. */
#pragma once

#include "analyzer/project/move.h"
#include "db/base/overlay.h"

#include <glib.h>
#include <stdbool.h>

/* Below the root. */
#define DEFAULT_STORE ".exitlint/facts.db"

typedef struct Project Project;

/* Reads a compile database. `where` is a compile_commands.json, a compile_flags.txt or a folder that holds
 * one; if NULL, the usual build folders are searched from the working folder up to its git top level. When
 * there is none, the error says how to get one for CMake, Meson, Bazel and Make. */
Project *project_open(const char *where, GError **error);

/* Whether that finds a compile database, sound or not. */
bool project_exists(const char *where);

/* The project that consists of `files`, each compiled with `flags`. Both end in NULL. */
Project *project_from_files(const char *const *files, const char *const *flags, GError **error);

/* The project of a compile database, with the sources of another work tree of its repository. */
Project *project_for_work_tree(const Project *project, const char *top, GError **error);

/* The project with the compile database that `overlay` has, if it has one. The caller frees both. */
Project *project_as_in(Project *project, const Overlay *overlay, GError **error);

/* Another reference, which is freed like the first. */
Project *project_share(Project *project);

void project_free(Project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)

/* Absolute, with no symbolic link: the git top level of the sources, or else the folder that holds them. */
const char *project_root(const Project *project);

/* NULL unless the compile database was written for another copy of the sources. The commands are for this
 * one. */
const Move *project_move(const Project *project);

/* ROOT/.exitlint/facts.db. Free it with g_free. */
char *project_default_store(const Project *project);

/* CompileCommand * (analyzer/project/compile_db.h), in the order given. The project owns them. */
const GPtrArray *project_commands(const Project *project);

/* The real path of the compile database, or NULL if the files were named. */
const char *project_database(const Project *project);

/* The stored path of the database's folder if that lies below the root, else NULL. Free it with g_free. */
char *project_build_folder(const Project *project);

/* The set of the stored paths that have a command. The caller frees it. */
GHashTable *project_sources(const Project *project);

/* Of the commands, in any order. */
guint64 project_digest(const Project *project);

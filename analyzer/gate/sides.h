/* The two sides of a change, as the indexer is to see them. */
#pragma once

#include "analyzer/git/change.h"
#include "analyzer/project/project.h"
#include "db/base/overlay.h"

/* The untracked files (char *, sorted, which `change` owns) that would pass for a part of a commit: sources
 * with a compile command, headers with the name of a tracked one, and configurations if those count. What is
 * in the build folder is generated, and no draft. `project` may be NULL. */
GPtrArray *sides_drafts(const Change *change, const Project *project, bool with_configurations);

/* What makes the disk look like `side`, which is the change's `base` or `next`. Drafts are absent from any
 * side but the disk itself. */
Overlay *sides_overlay(const Change *change, const Tree *side, const char *root, const GPtrArray *drafts,
                       GError **error);

/* Makes each header that the change moves show in the base's overlay at its new place too, where today's
 * flags look for it. False if there is none. */
bool sides_link_moved(Overlay *overlay, const Change *change, const char *root);

/* Of what a build is configured from: the sources' names, the build files, and files of unknown kind, which
 * may feed a generator. 0 for a work tree in which one of the latter two is edited. */
guint64 sides_build_digest(const Tree *side);

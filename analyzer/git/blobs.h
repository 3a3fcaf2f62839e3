/* The content of committed files. */
#pragma once

#include "analyzer/git/tree.h"
#include "db/base/overlay.h"

/* Puts the files of `tree` that have these paths (char *) into `overlay`. A large file that is not text is
 * left as the disk has it. */
bool blobs_overlay(Overlay *overlay, const char *root, const Tree *tree, const GPtrArray *paths,
                   GError **error);

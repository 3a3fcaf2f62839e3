/* Whether a change edits the code of a finding's story. It decides only what a comparison could not. */
#pragma once

#include "analyzer/git/checkout.h"
#include "analyzer/git/diff.h"

/* Whether a hunk, deletions included, lies in a function on the finding's path or in its subject's
 * declaration. */
bool touches_story(const Diff *diff, const Finding *finding, Checkout *checkout);

/* The file of accepted findings. docs/baseline.md has the format: one sorted line for each finding, which
 * starts with the rule, ends with "FINGERPRINT-HINT", and has words for people in between. The hint is a hash
 * of the source line. It only chooses between findings that share an identity. */
#pragma once

#include "analyzer/git/checkout.h"

typedef struct Baseline Baseline;

/* The text of a baseline of these findings, which have their fingerprints. The caller frees it. */
GString *baseline_format(const GPtrArray *findings, Checkout *checkout);

/* NULL with `error` set, as "NAME:LINE: ...", if the text is not a baseline of a known version. */
Baseline *baseline_parse(const char *name, const char *text, gsize length, GError **error);
Baseline *baseline_read(const char *path, const Checkout *checkout, GError **error);
void baseline_free(Baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

/* Sets `in_baseline` on the findings of a whole project, using each entry once, and returns how many entries
 * are fixed. An entry is not fixed while its rule is off or a unit has failed or is unchecked. */
guint baseline_apply(Baseline *baseline, Results *results, Checkout *checkout);

/* Names for findings that outlast edits.
 *
 * A fingerprint is an identity, hashed from the rule, the file, the function and the subject, followed by the
 * finding's rank in source order among those with that identity. No line, column, source text, message or
 * path of calls goes into it. Baselines store fingerprints, so a change here needs a new baseline version. */
#pragma once

#include "db/results/results.h"

enum { FINGERPRINT_IDENTITY_DIGITS = 16 };

/* Sets the fingerprint of each Finding. Call it on a whole project's findings, before any narrowing. */
void fingerprints_assign(GPtrArray *findings);

/* The first part of a fingerprint; and a whole one, from that or from another of its identity. The caller
 * frees them. */
char *fingerprint_identity(const char *rule, const char *file, const char *function, const char *subject);
char *fingerprint_with_rank(const char *identity, guint rank);

/* A function, subject or file name as the identity sees it: with no line numbers, and with absolute paths cut
 * to their last part. "" for NULL. The caller frees it. */
char *fingerprint_stable_name(const char *name);

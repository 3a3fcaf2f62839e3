/* What an outcome of `exitlint confirm` rests on: the finding's story, and the text of the code that the
 * story and the stack go through. No line number counts. */
#pragma once

#include "analyzer/outcomes/defines.h"
#include "db/store/store.h"

typedef struct Seal Seal;

/* For a finding that has a confirmation. `store` knows where the stack's functions start and end. */
Seal *seal_new(const Finding *finding, Store *store, Checkout *checkout, const Defines *defines);
void seal_free(Seal *seal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Seal, seal_free)

GBytes *seal_to_bytes(const Seal *seal);
Seal *seal_from_bytes(GBytes *bytes);

/* Whether all of its code is in `checkout`. If so, it and `confirmation` now have the lines of that. */
bool seal_follow(Seal *seal, Checkout *checkout, Confirmation *confirmation);

bool seal_has_story(const Seal *seal, const Finding *finding);

/* After seal_follow, for a finding that was found in that same text: whether the story goes through the
 * seal's code, and not through a new version beside it. */
bool seal_covers(const Seal *seal, Checkout *checkout, const Finding *finding);

/* From entities to symbol records. */
#pragma once

#include "analyzer/extract/entity.h"

/* Adds the entity's record to `out` unless it is there, with the records of all that it refers to, and
 * returns the key by which bodies name it. Inert functions that look alike share one. */
Key symbol_write(Entities *entities, Entity *entity, Extraction *out);

/* Mentions what a type's record will refer to, so that those functions are walked. */
void symbol_mention_members(Entities *entities, Entity *type);

/* The ways through one body, from its blocks alone. A scope's op, such as a clean-up, is in no block. */
#pragma once

#include "rules/engine/program/codebase.h"

/* How many of Block.next are in use. */
static inline guint block_successor_count(const Block *block)
{
    return block->end == END_BRANCH ? 2 : block->end == END_JUMP;
}

bool block_has_op(const Body *body, const Block *block, const Op *op);

/* NULL for a scope's op. */
const Block *op_block(const Body *body, const Op *op);

/* What a walk through a body leaves out. Each part may be NULL. */
typedef struct {
    const bool *barriers; /* for each op, whether it ends a way */
    bool (*may_branch)(const Block *block, guint edge, const void *data);
    const void *data;
} Obstacles;

/* Whether `to` can run after `from`, or at all if that is NULL. */
bool op_is_reached(const Body *body, const Op *from, const Op *to, const Obstacles *obstacles);

/* The same, with no obstacles. */
bool op_can_follow(const Function *function, const Op *from, const Op *to);
bool op_is_in_loop(const Function *function, const Op *op);

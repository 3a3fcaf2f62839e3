/* The ways through one body, from its blocks alone. A scope's op, such as a clean-up, is in no block. */
#pragma once

#include "rules/engine/program/codebase.h"

/* How many of Block.next are in use. */
static inline guint block_successor_count(const Block *block)
{
    return block->end == END_BRANCH ? 2 : block->end == END_JUMP;
}

/* Whether the block's first way runs the initialiser of a local static, and its second skips it. */
static inline bool block_guards_static(const Block *block)
{
    return block->end == END_BRANCH && !block->condition && !block->place.line;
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

/* Whether `to` can run after `from`. NULL stands for the entry as `from`, and for any return as `to`. */
bool op_is_reached(const Body *body, const Op *from, const Op *to, const Obstacles *obstacles);

/* The same, with no obstacles. */
bool op_can_follow(const Function *function, const Op *from, const Op *to);
bool op_is_in_loop(const Function *function, const Op *op);

/* Adds each block that leads to a marked one. */
void blocks_mark_predecessors(const Body *body, bool *marked);

/* For each block, whether it can be reached from `first` without entering `last`. The caller frees it. */
bool *blocks_reached(const Body *body, guint32 first, guint32 last);

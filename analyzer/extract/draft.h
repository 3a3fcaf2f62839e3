/* A body under construction. It refers to entities and cursors, because keys and line numbers are only worked
 * out for the bodies that are kept. */
#pragma once

#include "analyzer/extract/entity.h"

typedef guint32 ValueId; /* 0 is the unknown value */

typedef struct {
    Value value; /* but for `symbol` */
    Entity *entity;
    guint depth;
} DraftValue;

typedef struct {
    Op op; /* but for its symbol, place and origin */
    Entity *entity;
    CXCursor at;
    const CXSourceLocation *location; /* if not NULL, the place instead of the cursor's */
    bool at_end;                      /* the place is the cursor's last character */
    guint32 next; /* the next op of the same block; op 0 is a placeholder, so 0 ends the list */
} DraftOp;

typedef struct {
    guint32 parent;
    DraftOp op;
} DraftScope;

typedef struct {
    Block block; /* first_op starts a linked list, and op_count and place are not kept */
    guint32 last_op;
    CXCursor tested; /* a branch's condition, or a null cursor */
} DraftBlock;

struct Draft {
    CXCursor definition;
    guint32 flags, priority;
    guint32 parameter_count, local_count;
    GArray *values, *arguments, *ops, *scopes, *blocks;
    guint32 block, scope; /* where the next op goes */
    bool in_loop_test, in_assertion;
    bool synchronises; /* has an atomic operation or a volatile store, as a part of a lock does */
};

Draft *draft_new(CXCursor definition);
void draft_free(Draft *draft);

#define DRAFT_VALUE(draft, id) (&g_array_index((draft)->values, DraftValue, (id)))
#define DRAFT_OP(draft, id) (&g_array_index((draft)->ops, DraftOp, (id)))
#define DRAFT_SCOPE(draft, id) (&g_array_index((draft)->scopes, DraftScope, (id)))
#define DRAFT_BLOCK(draft, id) (&g_array_index((draft)->blocks, DraftBlock, (id)))

/* A value that would be nested too deeply is unknown. */
ValueId draft_constant(Draft *draft, gint64 number);
ValueId draft_string(Draft *draft, const char *text);
ValueId draft_local(Draft *draft, guint32 index);
ValueId draft_new_local(Draft *draft);
ValueId draft_result(Draft *draft);
ValueId draft_symbol(Draft *draft, ValueKind kind, ValueId left, Entity *entity);
ValueId draft_element(Draft *draft, ValueId array, ValueId index);
ValueId draft_load(Draft *draft, ValueId address);
ValueId draft_binary(Draft *draft, Operator op, ValueId left, ValueId right);
ValueId draft_with(Draft *draft, Operator op, ValueId left, gint64 right);
ValueId draft_as_code(Draft *draft, ValueId value); /* the same value, marked as able to hold a function */
bool draft_is_constant(const Draft *draft, ValueId value, gint64 *number);

/* Appends the op to the current block, in the current scope, and returns its index. */
guint32 draft_emit(Draft *draft, DraftOp op);
void draft_store(Draft *draft, CXCursor at, ValueId address, ValueId value, guint8 flags);

/* An OP_CALL, ready to be emitted or pushed. */
DraftOp draft_call(Draft *draft, CXCursor at, ValueId callee, const ValueId *arguments, guint count);

/* Opens a scope whose clean-up or catch clause is `op`. */
void draft_push(Draft *draft, DraftOp op);

/* Emits the clean-ups down to `scope`, at the end of the cursor. The second also makes `scope` the current
 * one. */
void draft_leave(Draft *draft, guint32 scope, CXCursor at);
void draft_close(Draft *draft, guint32 scope, CXCursor at);

/* After a block is ended, ops go to an unreachable block until draft_enter. */
guint32 draft_new_block(Draft *draft);
void draft_end(Draft *draft, BlockEnd end);
void draft_jump(Draft *draft, guint32 block);
void draft_branch(Draft *draft, CXCursor at, ValueId condition, guint32 if_true, guint32 if_false);
void draft_enter(Draft *draft, guint32 block);
void draft_fall_into(Draft *draft, guint32 block); /* jump, then enter */

/* Encodes the reachable part into `out`, without the implicit calls of inert functions. An initialiser with
 * nothing left to do gives no record. */
void draft_write(const Draft *draft, Entities *entities, Entity *function, Extraction *out);

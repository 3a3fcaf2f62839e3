/* Recognises one-time set-up: the routine of a once, or the initialiser of a local static. */
#include "rules/engine/interpret/run.h"

static bool is_own_static(const Function *function, guint32 address)
{
    const Value *at = &function->body.values[address];
    return at->kind == VALUE_GLOBAL && function->syms[at->symbol]->owner == function->sym;
}

/* A local static is built behind a branch with no condition. */
static bool builds_static(const Function *function, guint32 id)
{
    const Block *block = &function->body.blocks[id];
    bool builds = false;
    for (guint32 i = block->first_op; i < block->first_op + block->op_count; i++) {
        const Op *op = &function->body.ops[i];
        builds |=
            (op->kind == OP_STORE || op->kind == OP_CALL) &&
            (is_own_static(function, op->target) || is_own_static(function, op_argument(function, op, 0)));
    }
    for (guint32 i = 0; builds && i < function->body.block_count; i++) {
        const Block *before = &function->body.blocks[i];
        if (before->end == END_BRANCH && !before->condition && before->next[0] == id)
            return true;
    }
    return false;
}

bool run_is_in_common_setup(const Run *run, const State *state)
{
    bool is_setup = function_is_project(run->function) && builds_static(run->function, run->block);
    for (guint i = 0; i < state->hold_count; i++)
        is_setup |=
            (state->holds[i].mode & HOLD_ONCE) && term_object(state->holds[i].lock)->kind == TERM_GLOBAL;
    return is_setup && run_ask(run, (Question){.kind = ASK_MANY_USERS}).is_so;
}

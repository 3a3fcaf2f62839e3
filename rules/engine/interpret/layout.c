#include "rules/engine/interpret/layout.h"

#include "rules/engine/program/control_flow.h"

enum { TIGHT_LOOP = 16, UNSEEN = G_MAXUINT32 };

typedef struct {
    const Body *body;
    Layout *layout;
    guint32 *first_use;
    guint32 *scope_use; /* for each scope, the last position inside it */
} Builder;

static void visit(Builder *builder, guint32 id);

static void follow(Builder *builder, guint32 id)
{
    if (builder->layout->blocks[id].entries++ == 0)
        visit(builder, id);
}

/* Catch clauses are visited first, which puts them after the code that throws. */
static void visit(Builder *builder, guint32 id)
{
    const Body *body = builder->body;
    const Block *block = &body->blocks[id];
    const guint32 *catcher = builder->layout->catcher;
    for (guint i = 0; i < block->op_count; i++) {
        for (guint32 scope = catcher[body->ops[block->first_op + i].scope]; scope;
             scope = catcher[body->scopes[scope].parent]) {
            follow(builder, body->scopes[scope].op.target);
            builder->layout->blocks[body->scopes[scope].op.target].entries++;
        }
    }
    if (block->end == END_BRANCH)
        follow(builder, block->next[1]);
    if (block->end == END_BRANCH || block->end == END_JUMP)
        follow(builder, block->next[0]);
    builder->layout->order[builder->layout->count++] = id;
}

static void use_local(Builder *builder, gint64 local, guint32 position)
{
    builder->first_use[local] = MIN(builder->first_use[local], position);
    builder->layout->last_use[local] = MAX(builder->layout->last_use[local], position);
}

static void use_value(Builder *builder, guint32 id, guint32 position)
{
    const Value *value = &builder->body->values[id];
    if (value->kind == VALUE_LOCAL) {
        use_local(builder, value->number, position);
        builder->layout->is_read[value->number] = true;
    }
    if (value->left)
        use_value(builder, value->left, position);
    if (value->right)
        use_value(builder, value->right, position);
}

static void use_op(Builder *builder, const Op *op, guint32 position)
{
    builder->scope_use[op->scope] = MAX(builder->scope_use[op->scope], position);
    if (op->kind == OP_LEAVE || op->kind == OP_CATCH)
        return;
    use_value(builder, op->value, position);
    const Value *target = &builder->body->values[op->target];
    if (target->kind == VALUE_LOCAL)
        use_local(builder, target->number, position);
    else
        use_value(builder, op->target, position);
    for (guint i = 0; i < op->argument_count; i++)
        use_value(builder, builder->body->arguments[op->first_argument + i], position);
}

static guint32 number_blocks(Builder *builder)
{
    Layout *layout = builder->layout;
    for (guint i = 0; i < layout->count / 2; i++) {
        guint32 swapped = layout->order[i];
        layout->order[i] = layout->order[layout->count - 1 - i];
        layout->order[layout->count - 1 - i] = swapped;
    }
    guint32 position = 1;
    for (guint ordinal = 0; ordinal < layout->count; ordinal++) {
        const Block *block = &builder->body->blocks[layout->order[ordinal]];
        layout->blocks[layout->order[ordinal]].ordinal = ordinal;
        layout->blocks[layout->order[ordinal]].position = position;
        for (guint i = 0; i < block->op_count; i++)
            use_op(builder, &builder->body->ops[block->first_op + i], position++);
        use_value(builder, block->condition, position++);
    }
    for (guint32 scope = builder->body->scope_count; scope-- > 1;)
        use_op(builder, &builder->body->scopes[scope].op, builder->scope_use[scope]);
    return position;
}

/* Sets, for the first position of each loop, its last. */
static void find_loops(const Builder *builder, guint32 *loop_ends)
{
    Layout *layout = builder->layout;
    for (guint ordinal = 0; ordinal < layout->count; ordinal++) {
        const Block *block = &builder->body->blocks[layout->order[ordinal]];
        guint32 end = layout->blocks[layout->order[ordinal]].position + block->op_count;
        for (guint i = 0; i < block_successor_count(block); i++) {
            BlockLayout *head = &layout->blocks[block->next[i]];
            if (head->ordinal <= ordinal)
                loop_ends[head->position] = head->loop_end = end;
        }
    }
}

static void mark_blocks_in_loops(Layout *layout)
{
    guint32 loop_until = 0;
    guint32 tight_until = 0;
    for (guint ordinal = 0; ordinal < layout->count; ordinal++) {
        BlockLayout *block = &layout->blocks[layout->order[ordinal]];
        loop_until = MAX(loop_until, block->loop_end);
        if (block->loop_end && block->loop_end - block->position < TIGHT_LOOP)
            tight_until = MAX(tight_until, block->loop_end);
        block->in_loop = block->position <= loop_until;
        block->in_tight_loop = block->position <= tight_until;
    }
}

/* A local that is set before a loop and read inside it matters until the loop ends. */
static void extend_over_loops(const Builder *builder, const guint32 *loop_ends)
{
    guint32 *last_use = builder->layout->last_use;
    for (guint local = 0; local < builder->body->local_count; local++) {
        guint32 first = local < builder->body->parameter_count ? 0 : builder->first_use[local];
        for (guint32 at = first; first != UNSEEN && at < last_use[local]; at++)
            last_use[local] = MAX(last_use[local], loop_ends[at + 1]);
    }
}

Layout layout_new(const Body *body)
{
    Layout layout = {.order = g_new(guint32, body->block_count),
                     .blocks = g_new0(BlockLayout, body->block_count),
                     .last_use = g_new0(guint32, body->local_count + 1),
                     .is_read = g_new0(bool, body->local_count + 1),
                     .catcher = g_new0(guint32, body->scope_count)};
    g_autofree guint32 *first_use = g_new(guint32, body->local_count + 1);
    g_autofree guint32 *scope_use = g_new0(guint32, body->scope_count);
    Builder builder = {body, &layout, first_use, scope_use};
    for (guint i = 0; i < body->local_count; i++)
        first_use[i] = UNSEEN;
    for (guint32 i = 1; i < body->scope_count; i++)
        layout.catcher[i] = body->scopes[i].op.kind == OP_CATCH ? i : layout.catcher[body->scopes[i].parent];
    follow(&builder, 0);
    g_autofree guint32 *loop_ends = g_new0(guint32, number_blocks(&builder) + 1);
    find_loops(&builder, loop_ends);
    mark_blocks_in_loops(&layout);
    extend_over_loops(&builder, loop_ends);
    return layout;
}

void layout_clear(Layout *layout)
{
    g_free(layout->order);
    g_free(layout->blocks);
    g_free(layout->last_use);
    g_free(layout->is_read);
    g_free(layout->catcher);
}

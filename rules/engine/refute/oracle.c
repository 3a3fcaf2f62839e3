/* What each topic of reads.h comes to. */
#include "rules/engine/graph/classes.h"
#include "rules/engine/graph/digest.h"
#include "rules/engine/graph/graph.h"
#include "rules/engine/graph/initial.h"
#include "rules/engine/graph/stored.h"
#include "rules/engine/program/writes.h"
#include "rules/engine/query/lock_identity.h"
#include "rules/engine/query/order.h"
#include "rules/engine/query/plain_hold.h"
#include "rules/engine/query/thread_order.h"
#include "rules/engine/refute/search.h"

static guint64 mix_range(guint64 hash, const Range *range)
{
    for (guint i = 0; range && i < range->count; i++)
        hash = hash_mix(hash_mix(hash, (guint64)range->at[i].low), (guint64)range->at[i].high);
    return hash_mix(hash, range != NULL);
}

static guint64 stored_digest(const Stored *stored, const Sym *sym)
{
    guint flags = stored->is_exposed << 4 | stored->is_set_by_constructor << 3 |
                  stored->is_set_by_others << 2 | stored->is_emptied << 1 |
                  (sym->owner && sym->owner->has_presets);
    return mix_range(mix_range(flags, stored->range), stored->later);
}

static guint64 body_digest(Codebase *codebase, Function *function)
{
    guint64 hash = function_own_digest(codebase, function);
    for (guint site = 0; function->has_special_calls && site < function_site_count(function); site++) {
        Function *callee = graph_indirect_callee(codebase, function, site);
        hash = callee ? hash_mix(hash_mix(hash, site), function_digest(codebase, callee)) : hash;
    }
    return hash;
}

static guint64 shape_digest(const Shape *shape)
{
    guint64 hash = 0;
    for (guint i = 0; i < shape->function->body.block_count; i++)
        hash = hash_mix(hash, shape->is_doomed[i]);
    return hash;
}

Question topic_question(const Topic *topic)
{
    return (Question){.kind = (QuestionKind)topic->number,
                      .number = topic->site,
                      .function = topic->other,
                      .sym = topic->sym,
                      .type = topic->type,
                      .terms = &topic->term,
                      .term_count = topic->term != NULL};
}

static Answer ask(Solver *solver, const Topic *topic)
{
    if (topic->kind == READ_SUMMARY)
        return solver_answer(solver, NULL, &(Question){.kind = ASK_SUMMARY, .function = topic->function});
    if (topic->kind == READ_VIRTUAL) {
        Function *targets = class_virtual_targets(solver->codebase, topic->sym, topic->type);
        return (Answer){.function = targets, .digest = function_digest(solver->codebase, targets)};
    }
    Question question = topic_question(topic);
    return solver_answer(solver, topic->function, &question);
}

static Moment moment_at(Function *function, guint32 number)
{
    return (Moment){function, number ? function_site(function, number - 1) : NULL};
}

static guint find_number(Engine *engine, const Topic *topic)
{
    switch (topic->kind) {
    case READ_REACHES:
        return function_can_reach(engine, topic->function, topic->other);
    case READ_USERS:
        return has_many_users(topic->function);
    case READ_LIST:
        return is_head_of_list(topic->function, topic->sym);
    case READ_WITHIN:
        return ran_within(engine, moment_at(topic->other, topic->number),
                          moment_at(topic->function, topic->site));
    case READ_ALREADY:
        return already_ran(engine, moment_at(topic->other, topic->number),
                           moment_at(topic->function, topic->site));
    case READ_UNLOCKED:
        return zero_means_unlocked(engine, topic->function);
    default:
        return thread_says_done(engine, topic->function, topic->term, topic->sym, topic->range);
    }
}

void oracle_answer(Read *read, void *data)
{
    Oracles *oracles = data;
    Solver *solver = oracles->engine->solver;
    Codebase *codebase = solver->codebase;
    const Topic *topic = &read->topic;
    switch (topic->kind) {
    case READ_BODY:
        read->digest = body_digest(codebase, topic->function);
        break;
    case READ_WRITES:
        read->digest = writes_digest(codebase, topic->function->writes);
        break;
    case READ_STORED:
        read->stored = stored_in(codebase, solver->terms, topic->sym);
        read->digest = stored_digest(read->stored, topic->sym);
        break;
    case READ_INITIAL:
        read->term = initial_content(codebase, solver->terms, topic->term);
        read->digest = term_digest(codebase, read->term);
        break;
    case READ_LOCK:
        read->digest = lock_digest(topic->term);
        break;
    case READ_ANSWER:
    case READ_VIRTUAL:
    case READ_SUMMARY:
        read->answer = ask(solver, topic);
        read->digest = read->answer.digest;
        break;
    case READ_SHAPE:
        read->shape = shape_new(solver, topic->function);
        g_ptr_array_add(oracles->shapes, read->shape);
        read->digest = shape_digest(read->shape);
        break;
    default:
        read->digest = read->number = find_number(oracles->engine, topic);
    }
}

#include "rules/engine/solver/question.h"

#include "rules/engine/graph/classes.h"
#include "rules/engine/graph/const_tables.h"
#include "rules/engine/graph/digest.h"
#include "rules/engine/graph/flow.h"
#include "rules/engine/program/link.h"
#include "rules/engine/program/writes.h"

Dialogue dialogue_new(Solver *solver, Function *asker)
{
    return (Dialogue){solver, asker, g_array_new(FALSE, FALSE, sizeof(Exchange)), NULL};
}

void dialogue_clear(Dialogue *dialogue)
{
    g_array_unref(dialogue->exchanges);
    g_clear_pointer(&dialogue->places, g_hash_table_unref);
}

static Function *find_function(Codebase *codebase, Function *asker, const Question *question)
{
    switch (question->kind) {
    case ASK_LINK:
        return link_function(codebase, asker, question->sym);
    case ASK_OVERRIDER:
        return class_overrider(codebase, question->sym, question->type);
    case ASK_FUNCTOR:
        return class_functor(codebase, question->type);
    case ASK_POINTEE:
        return class_destructor(codebase, sym_link(codebase, question->type, LINK_ARGUMENT));
    case ASK_METHOD: {
        Sym *method = sym_link(codebase, question->type, (LinkKind)question->number);
        return method ? link_function(codebase, asker, method) : NULL;
    }
    case ASK_HOOKS:
        return question->sym->stand_in;
    case ASK_FLOW:
        return flow_targets(codebase, asker, question->number);
    default:
        return const_table_code(codebase, question->terms[0]);
    }
}

static void tell(Solver *solver, Function *asker, const Question *news)
{
    if (news->kind == TELL_CALL)
        solver_note_call(solver, asker, news->number, news->terms, news->term_count);
    else if (news->kind == TELL_HOLD)
        g_array_append_vals(solver->held_sites,
                            &(HeldSite){asker, news->number, news->terms[0], (guint)news->terms[1]->number},
                            1);
    else if (news->kind == TELL_LOCK)
        g_array_append_vals(solver->lock_steps,
                            &(LockStep){asker, news->number, news->terms[0], (guint)news->terms[1]->number,
                                        (LockAction)news->terms[2]->number, news->leak},
                            1);
    else if (news->kind == TELL_REACHED)
        news->leak->is_reached = true;
    else if (news->kind == TELL_HANDED_OVER)
        news->leak->is_handed_over = true;
    else
        g_hash_table_add(solver->given_back, news->sym);
}

static Answer truth(bool is_so)
{
    return (Answer){.is_so = is_so, .digest = is_so};
}

/* The sites of a function whose callees share one set of writes, as the members of a cycle do. */
struct Writer {
    const Writes *writes; /* NULL ends the list */
    guint64 sites;        /* a sum of their hashes */
};

static const Writer *writers_of(Codebase *codebase, Function *asker)
{
    if (asker->writers)
        return asker->writers;
    g_autoptr(GArray) writers = g_array_sized_new(TRUE, TRUE, sizeof(Writer), 1);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (guint site = 0; site < function_site_count(asker); site++) {
        const Writes *writes = asker->callees[site] ? asker->callees[site]->writes : NULL;
        if (!writes_name_any(writes))
            continue;
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, writes));
        if (!place) {
            place = g_array_append_vals(writers, &(Writer){writes, 0}, 1)->len;
            g_hash_table_insert(places, (void *)writes, GUINT_TO_POINTER(place));
        }
        g_array_index(writers, Writer, place - 1).sites += hash_mix(hash_mix(0, site), 0);
    }
    return asker->writers = arena_copy(codebase->arena, writers->data, (writers->len + 1) * sizeof(Writer));
}

/* A sum, since equal sets may be shared in one analysis and not in the next. */
static guint64 writers_digest(Codebase *codebase, Function *asker, const Sym *sym)
{
    guint64 digest = 0;
    for (const Writer *writer = writers_of(codebase, asker); writer->writes; writer++)
        if (writes_include(writer->writes, sym))
            digest += writer->sites;
    return digest;
}

Answer solver_answer(Solver *solver, Function *asker, const Question *question)
{
    Codebase *codebase = solver->codebase;
    if (question->kind == ASK_SUMMARY) {
        Instance *instance = solver_instance(solver, question->function, question->context);
        instance->is_applied |= question->number;
        return (Answer){.instance = instance,
                        .digest =
                            hash_mix(instance->digest, instance->summary.lost * 2U + instance->is_final)};
    }
    if (question->kind == ASK_REFINABLE)
        return truth(solver_can_refine(solver, question->function, question->context));
    if (question->kind == ASK_WRITES)
        return truth(writes_include(question->function->writes, question->sym));
    if (question->kind == ASK_WRITERS)
        return (Answer){.digest = writers_digest(codebase, asker, question->sym)};
    if (question->kind >= TELL_CALL) {
        tell(solver, asker, question);
        return truth(false);
    }
    Function *function = find_function(codebase, asker, question);
    return (Answer){.function = function, .digest = function ? function_digest(codebase, function) : 0};
}

Answer dialogue_repeat(Dialogue *dialogue, const Question *question)
{
    Exchange exchange = {*question, solver_answer(dialogue->solver, dialogue->asker, question)};
    g_array_append_val(dialogue->exchanges, exchange);
    return exchange.answer;
}

static guint64 mix_pointer(guint64 hash, const void *pointer)
{
    return hash_mix(hash, GPOINTER_TO_SIZE(pointer));
}

static gpointer hash_question(const Question *question)
{
    guint64 hash =
        mix_pointer(hash_mix(0, (guint64)question->number << 8 | question->kind), question->function);
    hash = mix_pointer(mix_pointer(mix_pointer(hash, question->sym), question->type), question->leak);
    for (guint i = 0; i < question->context.count; i++)
        hash = mix_pointer(mix_pointer(hash, question->context.bindings[i].term),
                           question->context.bindings[i].value);
    for (guint i = 0; i < question->term_count; i++)
        hash = mix_pointer(hash, question->terms[i]);
    return GSIZE_TO_POINTER(hash);
}

static void index_exchanges(Dialogue *dialogue)
{
    dialogue->places = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < dialogue->exchanges->len; i++)
        g_hash_table_insert(dialogue->places,
                            hash_question(&g_array_index(dialogue->exchanges, Exchange, i).question),
                            GUINT_TO_POINTER(i + 1));
}

Answer dialogue_ask(Dialogue *dialogue, Question question)
{
    if (!dialogue->places)
        index_exchanges(dialogue);
    gpointer hash = hash_question(&question);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(dialogue->places, hash));
    if (place)
        return g_array_index(dialogue->exchanges, Exchange, place - 1).answer;
    Arena *arena = dialogue->solver->arena;
    question.context.bindings =
        arena_copy(arena, question.context.bindings, question.context.count * sizeof(Binding));
    question.terms = arena_copy(arena, question.terms, question.term_count * sizeof(Term *));
    g_hash_table_insert(dialogue->places, hash, GUINT_TO_POINTER(dialogue->exchanges->len + 1));
    return dialogue_repeat(dialogue, &question);
}

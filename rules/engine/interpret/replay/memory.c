/* Memory in a replay. A summary's run takes what a call may have changed to be one value from then on, and
 * two paths to be two objects. That would not do for a proof. Here each state has a list of what may have
 * been overwritten, and an address with no cell is named after the last entry that covers it. */
#include "rules/engine/graph/stored.h"
#include "rules/engine/interpret/replay/replay.h"
#include "rules/engine/program/writes.h"

/* A read that looks back over so many counts as a step. */
enum { CLOBBERS_PER_STEP = 128 };

struct Clobber {
    const Clobber *earlier;
    guint depth;
    guint32 site;
    const Writes *writes;
    const Writes *parts; /* all that is within these fields and variables, in any object */
    bool is_total;
};

/* Code that was not seen can name any field and any external variable. */
static bool writes_cover(Run *run, const Writes *writes, const Term *address)
{
    Sym *sym = term_sym(address);
    if (sym && (sym->symbol.flags & (SYMBOL_SYSTEM | SYMBOL_CONST)))
        return false;
    if (writes_include(writes, sym))
        return true;
    if (!writes_have(writes, WRITES_BY_POINTER | WRITES_UNKNOWN) || term_object(address)->kind == TERM_LOCAL)
        return false;
    const Term *object = term_object(address);
    bool is_private = object->kind == TERM_GLOBAL && !(object->sym->symbol.flags & SYMBOL_EXTERNAL);
    if (!sym || (writes_have(writes, WRITES_UNKNOWN) && !is_private))
        return true;
    return replay_stored(run->frame->replay, sym)->is_exposed;
}

static bool covers(Run *run, const Clobber *clobber, const Term *address)
{
    for (const Term *at = address; clobber->parts && at; at = term_is_part(at) ? at->left : NULL)
        if (writes_include(clobber->parts, at->sym))
            return true;
    return clobber->is_total || (clobber->writes && writes_cover(run, clobber->writes, address));
}

/* A static that nothing writes keeps its initial value. Code elsewhere could write an external one. */
static bool is_never_written(Run *run, const Term *address)
{
    Sym *variable = term_object(address)->sym;
    if (variable->symbol.flags & SYMBOL_CONST)
        return true;
    const Stored *stored = replay_stored(run->frame->replay, variable);
    return !(variable->symbol.flags & SYMBOL_EXTERNAL) && address->kind == TERM_GLOBAL &&
           !stored->is_exposed && range_is_empty(stored->later);
}

static const Term *read_unstored(const Memory *memory, const State *state, const Term *address)
{
    Run *run = memory->data;
    bool is_static = term_object(address)->kind == TERM_GLOBAL;
    const Term *initial = is_static ? replay_initial(run->frame->replay, address) : NULL;
    if (initial && is_never_written(run, address))
        return initial;
    guint passed = 0;
    for (const Clobber *clobber = state->past.clobbers; clobber; clobber = clobber->earlier) {
        if (covers(run, clobber, address))
            return term_since(run->terms, address, clobber->site);
        run->frame->replay->steps += ++passed % CLOBBERS_PER_STEP == 0;
    }
    return initial && run->frame->replay->is_from_start ? initial
                                                        : term_content(run->terms, TERM_INITIAL, address);
}

static void push(Run *run, State *state, Clobber clobber)
{
    clobber.earlier = state->past.clobbers;
    clobber.depth = clobber.earlier ? clobber.earlier->depth + 1 : 1;
    state->past.clobbers = arena_copy(run->frame->replay->arena, &clobber, sizeof clobber);
}

/* A local with no cell is unknown anyway. */
static void lose_cell(const Memory *memory, State *state, const Term *address)
{
    Run *run = memory->data;
    Sym *sym = term_sym(address);
    if (term_object(address)->kind != TERM_LOCAL)
        push(run, state,
             (Clobber){.site = run->frame->replay->names++,
                       .parts = sym ? writes_of_sym(run->codebase, sym) : NULL,
                       .is_total = !sym});
}

void memory_begin(Run *run)
{
    run->memory.read = read_unstored;
    run->memory.lose = lose_cell;
    run->memory.data = run;
}

const Term *term_unchanged(Terms *terms, const Term *term)
{
    if (!term || !(term->flags & TERM_HAS_CURRENT))
        return term;
    const Term *left = term_unchanged(terms, term->left);
    if (term_is_content(term))
        return term_content(terms, TERM_INITIAL, left);
    if (term->kind == TERM_FIELD)
        return term_field(terms, left, term->sym);
    const Term *right = term_unchanged(terms, term->right);
    return term->kind == TERM_ELEMENT ? term_element(terms, left, right)
                                      : term_binary(terms, (Operator)term->number, left, right);
}

static bool has_cell_around(const State *state, const Term *address)
{
    for (guint i = 0; i < state->cell_count && term_is_part(address); i++)
        if (state->cells[i].address != address && term_is_within(address, state->cells[i].address))
            return true;
    return false;
}

/* With `is_covered`, the clobber that follows says all that the cell could. */
static void forget_cell(Run *run, State *state, guint index, guint32 site, bool is_covered)
{
    Cell *cell = &state->cells[index];
    const Range *range = state_range(&run->memory, state, cell->value);
    if (range || cell->value->left != cell->address)
        history_add(
            run, state,
            (Test){.kind = TEST_FORGOTTEN,
                   .term = term_content(run->terms, TERM_INITIAL, term_unchanged(run->terms, cell->address)),
                   .range = range});
    if (is_covered && !has_cell_around(state, cell->address))
        state_remove_cell(state, index);
    else
        cell->value = term_since(run->terms, cell->address, site);
}

static bool is_pointed_to(const State *state, const Term *local)
{
    for (guint i = 0; i < state->cell_count; i++)
        if (term_object(state->cells[i].value) == local && term_object(state->cells[i].address) != local)
            return true;
    return false;
}

/* A cell may stand for a whole object, of which the writes name a part. */
static bool may_lose_parts(const Cell *cell, const Writes *writes)
{
    const Sym *sym = term_sym(cell->address);
    bool may_be_whole = !sym || (sym->type && !(sym->symbol.flags & SYMBOL_POINTER) &&
                                 !(sym->type->symbol.flags & SYMBOL_SYSTEM));
    bool speaks_for_parts =
        term_is_zero(cell->value) || term_is_content(cell->value) || cell->value->kind == TERM_FRESH;
    return may_be_whole && speaks_for_parts && writes_name_any(writes);
}

/* Only a callee that can find a local can write it. */
static bool may_write_local(const State *state, const Cell *cell, const Writes *writes)
{
    const Sym *sym = term_sym(cell->address);
    bool may_write =
        sym ? writes_include(writes, sym) : writes_have(writes, WRITES_BY_POINTER | WRITES_UNKNOWN);
    return (may_write || may_lose_parts(cell, writes)) && is_pointed_to(state, term_object(cell->address));
}

void memory_clobber(Run *run, State *state, const Writes *writes, guint32 site)
{
    if (!writes)
        return;
    Clobber clobber = {.site = run_name(run, site), .writes = writes};
    for (guint i = state->cell_count; i-- > 0;) {
        const Cell *cell = &state->cells[i];
        bool is_local = term_object(cell->address)->kind == TERM_LOCAL;
        bool is_covered = !is_local && writes_cover(run, writes, cell->address);
        if (is_local ? may_write_local(state, cell, writes) : is_covered || may_lose_parts(cell, writes))
            forget_cell(run, state, i, clobber.site, is_covered && !may_lose_parts(cell, writes));
    }
    push(run, state, clobber);
}

/* While a callee waits for other threads, they change whatever they like. */
static const Writes *writes_of(Run *run, const State *state, const Call *call)
{
    const Function *callee = call->callee;
    const Writes *writes = callee ? replay_writes(run->frame->replay, callee) : NULL;
    bool is_unseen = !callee || (callee->traits & TRAIT_THREADS) ||
                     (callee->kind == FUNCTION_OUTSIDE && !callee->model &&
                      !function_has(callee, SYMBOL_SYSTEM | SYMBOL_INERT));
    for (guint i = 0; i < call->count; i++) {
        bool is_code = call->values[i] && run->function->body.values[call->values[i]].is_code;
        const Function *code =
            is_code ? run_resolve_code(run, state, call->arguments[i], call->values[i]) : NULL;
        writes = code
                     ? writes_join(run->frame->replay->arena, writes, replay_writes(run->frame->replay, code))
                     : writes;
    }
    return is_unseen ? writes_add_unnamed(run->frame->replay->arena, writes, WRITES_UNKNOWN) : writes;
}

/* Code with no body may fill in any object that it is given. */
static void clobber_arguments(Run *run, State *state, const Call *call)
{
    for (guint i = 0; i < call->count; i++) {
        const Term *object = call->arguments[i];
        if (!(call->written >> i & 1) || term_object(object)->kind == TERM_LOCAL)
            continue;
        for (guint k = state->cell_count; k-- > 0;)
            if (term_is_within(state->cells[k].address, object))
                forget_cell(run, state, k, run_name(run, call->site), true);
        state_store(&run->memory, state, object, term_since(run->terms, object, run_name(run, call->site)));
    }
}

void replay_invalidate(Run *run, State *state, const Call *call)
{
    const Function *callee = call->callee;
    memory_clobber(run, state, writes_of(run, state, call), call->site);
    if (!callee || callee->kind == FUNCTION_OUTSIDE ||
        (function_is_project(callee) && writes_have(callee->writes, WRITES_BY_POINTER)))
        clobber_arguments(run, state, call);
}

static bool is_own_object(const Term *object)
{
    return object->kind == TERM_LOCAL || object->kind == TERM_GLOBAL || (object->flags & TERM_IS_NEW);
}

static bool may_be_same(const Term *a, const Term *b)
{
    const Term *x = term_object(a);
    const Term *y = term_object(b);
    if (x->kind == TERM_LOCAL || y->kind == TERM_LOCAL || term_sym(a) != term_sym(b))
        return false;
    return x != y && !(is_own_object(x) && is_own_object(y));
}

const Term *replay_store(Run *run, State *state, const Term *address, const Term *value)
{
    Sym *field = address->kind == TERM_FIELD ? address->sym : NULL;
    const Term *object = term_object(address);
    if (field && object->kind != TERM_LOCAL && !(object->flags & TERM_IS_NEW)) {
        for (guint i = state->cell_count; i-- > 0;)
            if (may_be_same(state->cells[i].address, address))
                forget_cell(run, state, i, run_name(run, run->site), true);
        push(run, state,
             (Clobber){.site = run_name(run, run->site), .parts = writes_of_sym(run->codebase, field)});
    }
    return value->kind == TERM_CURRENT && !value->site
               ? term_since(run->terms, value->left, run_name(run, run->site))
               : value;
}

static void absorb(Arena *arena, Clobber *into, const Clobber *other)
{
    into->writes = writes_join(arena, into->writes, other->writes);
    into->parts = writes_join(arena, into->parts, other->parts);
    into->is_total |= other->is_total;
}

static bool is_at_least_as_long(const Clobber *list, const Clobber *other)
{
    return !other || (list && list->depth >= other->depth);
}

/* All that either path overwrote since they parted becomes one entry. At a loop's head that entry grows. */
static bool join_clobbers(Run *run, State *into, const Clobber *other, guint32 site)
{
    const Clobber *own = into->past.clobbers;
    if (own == other)
        return false;
    const Clobber *known = own && own->site == site ? own : NULL;
    Clobber joined = known ? *known : (Clobber){.site = site};
    while (own != other) {
        const Clobber **longer = is_at_least_as_long(own, other) ? &own : &other;
        absorb(run->frame->replay->arena, &joined, *longer);
        *longer = (*longer)->earlier;
    }
    if (known && joined.writes == known->writes && joined.parts == known->parts &&
        joined.is_total == known->is_total)
        return false;
    into->past.clobbers = own && own == known ? own->earlier : own;
    push(run, into, joined);
    return true;
}

bool replay_merge(Run *run, State *into, const State *other, guint32 site)
{
    run->frame->replay->is_blurred = true;
    bool changed = state_merge(&run->memory, into, other, site);
    changed |= join_clobbers(run, into, other->past.clobbers, site);
    if (__builtin_popcount(other->past.evidence) >= __builtin_popcount(into->past.evidence))
        return changed;
    const Clobber *clobbers = into->past.clobbers;
    into->past = other->past;
    into->past.clobbers = clobbers;
    return true;
}

/* Memory in a replay. A summary's run takes what a call may have changed to be one value from then on, and
 * two paths to be two objects. That would not do for a proof. Here each state has a list of what may have
 * been overwritten, and an address with no cell is named after the last entry that covers it. */
#include "rules/engine/graph/initial.h"
#include "rules/engine/graph/stored.h"
#include "rules/engine/interpret/replay/replay.h"
#include "rules/engine/program/writes.h"

struct Clobber {
    const Clobber *earlier;
    guint depth;
    guint32 site;
    const Writes *writes;
    const List *objects; /* Term: all that is within these */
    const List *syms;    /* Sym: this field in any object */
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
    return stored_in(run->codebase, run->terms, sym)->is_exposed;
}

static bool covers(Run *run, const Clobber *clobber, const Term *address)
{
    FOR_EACH (const Term, object, clobber->objects)
        if (term_is_within(address, object))
            return true;
    if (clobber->syms && term_object(address)->kind != TERM_LOCAL &&
        list_contains(clobber->syms, term_sym(address)))
        return true;
    return clobber->writes && writes_cover(run, clobber->writes, address);
}

/* A static that nothing writes keeps its initial value. Code elsewhere could write an external one. */
static bool is_never_written(Run *run, const Term *address)
{
    Sym *variable = term_object(address)->sym;
    if (variable->symbol.flags & SYMBOL_CONST)
        return true;
    const Stored *stored = stored_in(run->codebase, run->terms, variable);
    return !(variable->symbol.flags & SYMBOL_EXTERNAL) && address->kind == TERM_GLOBAL &&
           !stored->is_exposed && range_is_empty(stored->later);
}

static const Term *read_unstored(const Memory *memory, const State *state, const Term *address)
{
    Run *run = memory->data;
    bool is_static = term_object(address)->kind == TERM_GLOBAL;
    const Term *initial = is_static ? initial_content(run->codebase, run->terms, address) : NULL;
    if (initial && is_never_written(run, address))
        return initial;
    for (const Clobber *clobber = state->past.clobbers; clobber; clobber = clobber->earlier)
        if (covers(run, clobber, address))
            return term_since(run->terms, address, clobber->site);
    return initial && run->frame->replay->is_from_start ? initial
                                                        : term_content(run->terms, TERM_INITIAL, address);
}

static const List *list_with(Arena *arena, const List *list, const void *item)
{
    return list_contains(list, item) ? list
                                     : arena_copy(arena, &(List){(void *)item, (List *)list}, sizeof(List));
}

static void push(Run *run, State *state, Clobber clobber)
{
    clobber.earlier = state->past.clobbers;
    clobber.depth = clobber.earlier ? clobber.earlier->depth + 1 : 1;
    state->past.clobbers = arena_copy(run->frame->replay->arena, &clobber, sizeof clobber);
}

static void lose_cell(const Memory *memory, State *state, const Term *address)
{
    Run *run = memory->data;
    Replay *replay = run->frame->replay;
    push(run, state, (Clobber){.site = replay->names++, .objects = list_with(replay->arena, NULL, address)});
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

static void forget_cell(Run *run, State *state, guint index)
{
    Cell cell = state->cells[index];
    history_add(
        run, state,
        (Test){.kind = TEST_FORGOTTEN,
               .term = term_content(run->terms, TERM_INITIAL, term_unchanged(run->terms, cell.address)),
               .range = state_range(&run->memory, state, cell.value)});
    state_remove_cell(state, index);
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
    return may_be_whole && writes_name_any(writes) && term_object(cell->address)->kind != TERM_LOCAL;
}

/* Only a callee that can find a local can write it. */
static bool is_overwritten(Run *run, const State *state, const Cell *cell, const Clobber *clobber)
{
    const Term *object = term_object(cell->address);
    if (object->kind != TERM_LOCAL || !clobber->writes)
        return covers(run, clobber, cell->address);
    bool is_bare =
        !term_sym(cell->address) && writes_have(clobber->writes, WRITES_BY_POINTER | WRITES_UNKNOWN);
    return (is_bare || covers(run, clobber, cell->address)) && is_pointed_to(state, object);
}

static void apply(Run *run, State *state, Clobber clobber)
{
    Arena *arena = run->frame->replay->arena;
    const List *objects = clobber.objects;
    for (guint i = state->cell_count; i-- > 0;) {
        const Cell *cell = &state->cells[i];
        if (!may_lose_parts(cell, clobber.writes) && !is_overwritten(run, state, cell, &clobber))
            continue;
        objects = list_with(arena, objects, cell->address);
        forget_cell(run, state, i);
    }
    clobber.objects = objects;
    push(run, state, clobber);
}

void memory_clobber(Run *run, State *state, const Writes *writes, guint32 site)
{
    if (writes)
        apply(run, state, (Clobber){.site = run_name(run, site), .writes = writes});
}

/* While a callee waits for other threads, they change whatever they like. */
static const Writes *writes_of(Run *run, const State *state, const Call *call)
{
    const Function *callee = call->callee;
    const Writes *writes = callee ? callee->writes : NULL;
    bool is_unseen = !callee || (callee->traits & TRAIT_THREADS) ||
                     (callee->kind == FUNCTION_OUTSIDE && !callee->model &&
                      !function_has(callee, SYMBOL_SYSTEM | SYMBOL_INERT));
    for (guint i = 0; i < call->count; i++) {
        bool is_code = call->values[i] && run->function->body.values[call->values[i]].is_code;
        const Function *code =
            is_code ? run_resolve_code(run, state, call->arguments[i], call->values[i]) : NULL;
        writes = code ? writes_join(run->frame->replay->arena, writes, code->writes) : writes;
    }
    return is_unseen ? writes_add_unnamed(run->frame->replay->arena, writes, WRITES_UNKNOWN) : writes;
}

/* Code with no body may fill in any object that it is given. */
static void clobber_arguments(Run *run, State *state, const Call *call)
{
    const List *objects = NULL;
    for (guint i = 0; i < call->count; i++)
        if ((call->written >> i & 1) && term_object(call->arguments[i])->kind != TERM_LOCAL)
            objects = list_with(run->frame->replay->arena, objects, call->arguments[i]);
    if (objects)
        apply(run, state, (Clobber){.site = run_name(run, call->site), .objects = objects});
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
    Replay *replay = run->frame->replay;
    Sym *field = address->kind == TERM_FIELD ? address->sym : NULL;
    const Term *object = term_object(address);
    if (field && object->kind != TERM_LOCAL && !(object->flags & TERM_IS_NEW)) {
        for (guint i = state->cell_count; i-- > 0;)
            if (may_be_same(state->cells[i].address, address))
                forget_cell(run, state, i);
        push(run, state,
             (Clobber){.site = run_name(run, run->site), .syms = list_with(replay->arena, NULL, field)});
    }
    return value->kind == TERM_CURRENT && !value->site
               ? term_since(run->terms, value->left, run_name(run, run->site))
               : value;
}

static void absorb(Arena *arena, Clobber *into, const Clobber *other)
{
    into->writes = writes_join(arena, into->writes, other->writes);
    FOR_EACH (const Term, object, other->objects)
        into->objects = list_with(arena, into->objects, object);
    FOR_EACH (const Sym, sym, other->syms)
        into->syms = list_with(arena, into->syms, sym);
}

static guint depth_of(const Clobber *clobber)
{
    return clobber ? clobber->depth : 0;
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
        const Clobber **longer = depth_of(own) >= depth_of(other) ? &own : &other;
        absorb(run->frame->replay->arena, &joined, *longer);
        *longer = (*longer)->earlier;
    }
    if (known && joined.writes == known->writes && joined.objects == known->objects &&
        joined.syms == known->syms)
        return false;
    into->past.clobbers = own && own == known ? own->earlier : own;
    push(run, into, joined);
    return true;
}

bool replay_merge(Run *run, State *into, const State *other, guint32 site)
{
    bool changed = state_merge(&run->memory, into, other, site);
    changed |= join_clobbers(run, into, other->past.clobbers, site);
    if (__builtin_popcount(other->past.evidence) >= __builtin_popcount(into->past.evidence))
        return changed;
    const Clobber *clobbers = into->past.clobbers;
    into->past = other->past;
    into->past.clobbers = clobbers;
    return true;
}

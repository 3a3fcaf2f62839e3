/* Recording effects: each key keeps a few variants, the cheapest path for each condition. */
#include "rules/engine/link.h"
#include "rules/engine/run.h"

enum {
    MAX_VARIANTS = 3,
    MAX_EFFECTS = 512,
    MAX_EFFECT_FACTS = 10,
    MAX_FACT_DEPTH = 4,
    FACT_RANKS = 3,
    MAX_EFFECT_CELLS = 8,
    MAX_AGE = 4,
    PROJECT_STEP = 4, /* a step in the project's code costs a reader more than one in a system header */
};

guint trace_cost(const Trace *trace)
{
    return trace->doubts * 64U + MIN(trace->length, 1024);
}

guint16 function_doubts(const Function *choice)
{
    if (choice->target_count <= 1 || choice->choice == CHOICE_LINKER)
        return 0;
    return (choice->choice == CHOICE_VIRTUAL ? DOUBT_VIRTUAL : DOUBT_POINTER) |
           (function_is_wide(choice) ? DOUBT_WIDE : 0);
}

guint effect_cost(const Effect *effect)
{
    bool is_exception = effect->kind == EFFECT_THROW || effect->kind == EFFECT_TERMINATE;
    guint16 doubts = effect->path->doubts | (effect->context ? effect->context->doubts : 0);
    guint cost = trace_cost(effect->path) + (guint)(doubts - effect->path->doubts) * 64;
    return cost + (is_exception && effect->trigger != TRIGGER_STATUS ? 256 : 0);
}

const Trace *trace_end(const Trace *trace)
{
    while (trace->next)
        trace = trace->next;
    return trace;
}

bool effect_rises(const Effect *effect)
{
    return effect->held.lock || effect->kind == EFFECT_TERMINATE || effect->kind == EFFECT_RECURSIVE ||
           effect->kind == EFFECT_NULL_USE;
}

Trace run_step(Run *run, const Call *call, const Trace *next)
{
    Function *function = run->function;
    bool is_project = function_is_project(function);
    Trace step = {
        .function = function, .op = call->op, .callee = call->callee, .through = call->through, .next = next};
    step.length =
        (guint16)MIN((next ? next->length : 0) + (is_project ? PROJECT_STEP : call->op != NULL), G_MAXUINT16);
    step.doubts = call->doubts | (next ? next->doubts : 0);
    step.programs =
        next ? programs_meet(run->program, function->programs, next->programs) : function->programs;
    step.destroys = !is_project && next && call->callee &&
                    (next->destroys || call->destroys ||
                     (function_has(call->callee, SYMBOL_DESTRUCTOR) && function_is_project(call->callee)));
    return step;
}

const Trace *run_keep_step(Run *run, const Trace *step)
{
    return arena_copy(run->solver->arena, step, sizeof *step);
}

/* The first of the project's functions on a path that starts in system code. */
static const Function *first_project_function(const Trace *path)
{
    while (path && !function_is_project(path->function))
        path = path->next;
    return path ? path->function : NULL;
}

static guint64 key_of_event(const Effect *effect, const Trace *path)
{
    guint64 key = hash_mix(effect->kind + 1U,
                           (guint64)effect->mode << 40 | (guint64)effect->trigger << 32 | path->programs);
    key = hash_mix(key, effect->subject ? effect->subject->shape : 0);
    key = hash_mix(key, effect->exception.type ? effect->exception.type->symbol.key
                                               : effect->exception.is_current);
    key = hash_mix(key, effect->exception.names ? g_str_hash(effect->exception.names[0]) : 0);
    const Function *culprit =
        effect->exception.type || effect->exception.names ? first_project_function(path) : NULL;
    return culprit && culprit != path->function ? hash_mix(key, culprit->index) : key;
}

static bool is_order(const Effect *effect)
{
    return effect->kind == EFFECT_TAKE && effect->held.lock && effect->held.lock != effect->subject;
}

/* Hazards are told apart by where they arise, since each place is a finding or adds to its count. */
static guint64 key_of_effect(const Effect *effect)
{
    guint64 key = key_of_event(effect, effect->path);
    for (guint i = 0; i < effect->when.released_count && !effect_rises(effect); i++)
        key += effect->when.released[i]->shape;
    for (guint i = 0; i < effect->when.hold_count && !effect_rises(effect); i++)
        key += hash_mix(1, effect->when.holds[i].lock->shape);
    if (!effect_rises(effect))
        return key;
    if (effect->held.lock)
        key = hash_mix(hash_mix(key, effect->held.lock->shape),
                       effect->held.mode * 2 + (effect->held.lock == effect->subject));
    const Op *op = effect->path->op;

    key = hash_mix(key, effect->path->function->index);
    return op && !is_order(effect) ? hash_mix(key, (guint64)op->place.line << 32 | op->place.column) : key;
}

static bool has_cell(const Snapshot *snapshot, const Cell *cell)
{
    for (guint i = 0; i < snapshot->cell_count; i++)
        if (snapshot->cells[i].address == cell->address && snapshot->cells[i].value == cell->value)
            return true;
    return false;
}

static const Range *range_in(const Snapshot *snapshot, const Term *term)
{
    for (guint i = 0; i < snapshot->fact_count; i++)
        if (snapshot->facts[i].term == term)
            return snapshot->facts[i].range;
    return NULL;
}

/* Whether `general` applies whenever `special` does. */
static bool covers(const Snapshot *general, const Snapshot *special)
{
    for (guint i = 0; i < general->fact_count; i++)
        if (!range_includes(general->facts[i].range, range_in(special, general->facts[i].term)))
            return false;
    for (guint i = 0; i < general->cell_count; i++)
        if (!has_cell(special, &general->cells[i]))
            return false;
    return true;
}

static void widen(Run *run, Snapshot *into, const Snapshot *other)
{
    Fact *facts = ARENA_NEW(run->solver->arena, Fact, into->fact_count);
    Cell *cells = ARENA_NEW(run->solver->arena, Cell, into->cell_count);
    guint8 fact_count = 0;
    guint8 cell_count = 0;
    for (guint i = 0; i < into->fact_count; i++) {
        const Range *range =
            range_join(run->terms, into->facts[i].range, range_in(other, into->facts[i].term));
        if (range)
            facts[fact_count++] = (Fact){into->facts[i].term, range};
    }
    for (guint i = 0; i < into->cell_count; i++)
        if (has_cell(other, &into->cells[i]))
            cells[cell_count++] = into->cells[i];
    into->facts = facts;
    into->fact_count = fact_count;
    into->cells = cells;
    into->cell_count = cell_count;
}

static void fill(Run *run, Effect *slot, const Effect *effect)
{
    Effect *same_key = slot->same_key;
    *slot = *effect;
    slot->same_key = same_key;
    slot->when = snapshot_copy(&effect->when, run->solver->arena);
    if (effect->context)
        slot->context = run_keep_step(run, effect->context);
    else
        slot->path = run_keep_step(run, effect->path);
}

static bool tests_argument(const Fact *fact)
{
    const Term *term = fact->term->kind == TERM_BINARY ? fact->term->left : fact->term;
    return term->kind == TERM_PARAMETER;
}

static bool has_arguments_of(const Snapshot *a, const Snapshot *b)
{
    for (guint i = 0; i < b->fact_count; i++)
        if (tests_argument(&b->facts[i]) && range_in(a, b->facts[i].term) != b->facts[i].range)
            return false;
    return true;
}

static bool same_route(const Trace *a, const Trace *b)
{
    for (; a && b && a != b && a->op == b->op; a = a->next)
        b = b->next;
    return a == b;
}

/* The variant that loses least by standing for the effect too, or NULL if the effect deserves its own.
 * Widening one for other arguments would show a caller a path that its constants rule out. Two exits from
 * different calls share few conditions, so that together they would seem to have none. */
static Effect *closest_variant(Effect *first, const Effect *effect)
{
    Effect *best = NULL;
    guint most = 0;
    for (Effect *known = first; known; known = known->same_key) {
        if (!has_arguments_of(&known->when, &effect->when) || !has_arguments_of(&effect->when, &known->when))
            continue;
        guint likeness = (effect->kind != EFFECT_EXIT) + same_route(known->path, effect->path);
        best = likeness && likeness >= most ? known : best;
        most = MAX(most, likeness);
    }
    return best;
}

/* True if the variants that are there now stand for the effect too. */
static bool absorb(Run *run, Effect *first, const Effect *effect)
{
    guint cost = trace_cost(effect->path);
    guint count = 0;
    Effect *last = NULL;
    for (Effect *known = first; known; last = known, known = known->same_key, count++)
        if (trace_cost(known->path) <= cost && covers(&known->when, &effect->when))
            return true;
    for (Effect *known = first; known; known = known->same_key) {
        if (cost <= trace_cost(known->path) && covers(&effect->when, &known->when)) {
            fill(run, known, effect);
            return true;
        }
    }

    if (count < MAX_VARIANTS)
        return false;
    for (Effect *known = first; known; known = known->same_key)
        if (covers(&known->when, &effect->when))
            return true;
    Effect *alike = closest_variant(first, effect);
    if (!alike && count < (effect->kind == EFFECT_EXIT ? 4 : 2) * MAX_VARIANTS)
        return false;
    run->is_blurred |= effect->kind == EFFECT_EXIT;
    last = alike ? alike : last;
    Snapshot before = last->when;
    bool replaces = !effect->when.fact_count || cost < trace_cost(last->path);
    if (replaces)
        fill(run, last, effect);
    widen(run, &last->when, replaces ? &before : &effect->when);
    return true;
}

static void keep(Run *run, Effect *effect, GPtrArray *list)
{
    effect->key = key_of_effect(effect) + (list == run->settled);
    Effect *last = g_hash_table_lookup(run->by_key, &effect->key);
    if (last && absorb(run, last, effect))
        return;
    if (list == run->effects && list->len >= MAX_EFFECTS && effect->kind == EFFECT_TAKE) {
        solver_note_limit(run->solver, run->function, "reaches too many locks, and some are left out");
        return;
    }
    Effect *kept = ARENA_NEW(run->solver->arena, Effect, 1);
    fill(run, kept, effect);
    g_ptr_array_add(list, kept);
    while (last && last->same_key)
        last = last->same_key;
    if (last)
        last->same_key = kept;
    else
        g_hash_table_insert(run->by_key, &kept->key, kept);
}

bool run_already_has(const Run *run, const Effect *effect, const Trace *path)
{
    bool may_change = (effect->subject && effect->subject->depth) ||
                      (effect->subject && effect->subject->flags) ||
                      (effect->kind == EFFECT_THROW && effect->trigger == TRIGGER_OPEN);
    if (may_change || effect_rises(effect) || effect->when.hold_count || effect->when.released_count)
        return false;
    guint64 key = key_of_event(effect, path);
    for (const Effect *known = g_hash_table_lookup(run->by_key, &key); known; known = known->same_key)
        if (!known->when.fact_count && !known->when.cell_count && trace_cost(known->path) <= trace_cost(path))
            return true;
    return false;
}

/* What has been stored outside the frame, as far as an exit handler could test it: constants first. */
static void project_flags(Run *run, const State *state, State *out)
{
    for (guint pass = 0; pass < 2; pass++) {
        for (guint i = 0; i < state->cell_count && out->cell_count < MAX_EFFECT_CELLS; i++) {
            Cell cell = state->cells[i];
            gint64 number;
            if (term_object(cell.address)->kind == TERM_LOCAL)
                continue;
            if (cell.value->kind == TERM_BINARY)
                cell.value = range_is_single(state_range(&run->memory, state, cell.value), &number)
                                 ? term_constant(run->terms, number)
                                 : term_content(run->terms, TERM_CURRENT, cell.address);
            if (cell.value->kind == (pass ? TERM_CURRENT : TERM_CONSTANT))
                out->cells[out->cell_count++] = cell;
        }
    }
}

bool fact_is_kept(const Term *term)
{
    return term_is_entry(term) && term->depth <= MAX_FACT_DEPTH;
}

/* Parameters and globals themselves come first, then what lies behind a parameter. */
static guint fact_rank(const Term *term)
{
    if (!fact_is_kept(term))
        return FACT_RANKS;
    return term->depth <= 1 ? 0 : term->flags & TERM_HAS_PARAMETER ? 1 : 2;
}

/* The part of a state that callers, or an exit handler, can make use of. Of one rank, the latest facts are
 * kept. */
static void project(Run *run, const State *state, const Effect *effect, State *out)
{
    out->fact_count = out->cell_count = out->hold_count = out->released_count = 0;
    bool chosen[MAX_FACTS] = {0};
    guint count = 0;
    for (guint rank = 0; rank < FACT_RANKS; rank++)
        for (guint i = state->fact_count; i-- > 0 && count < MAX_EFFECT_FACTS;)
            if (fact_rank(state->facts[i].term) == rank)
                count += chosen[i] = true;
    for (guint i = 0; i < state->fact_count; i++)
        if (chosen[i])
            out->facts[out->fact_count++] = state->facts[i];
    if (effect->kind == EFFECT_EXIT)
        project_flags(run, state, out);
    for (guint i = 0; i < state->released_count && !effect_rises(effect); i++)
        out->released[out->released_count++] = state->released[i];
}

static bool depends_on_caller(const Effect *effect)
{
    if (is_order(effect))
        return order_needs_caller(effect);
    const Term *terms[] = {effect->held.lock, effect->subject, effect->attributes};
    for (gsize i = 0; i < G_N_ELEMENTS(terms); i++)
        if (terms[i] && (terms[i]->flags & TERM_HAS_PARAMETER))
            return true;
    for (guint i = 0; i < effect->when.fact_count; i++)
        if ((effect->when.facts[i].term->flags & TERM_HAS_PARAMETER) &&
            effect->when.facts[i].term->depth <= 2)
            return true;
    return false;
}

static bool settles(const Run *run, const Effect *effect)
{
    if (effect->kind == EFFECT_NULL_USE)
        return true;
    if (!function_is_project(run->function))
        return run->function->kind == FUNCTION_BOUND;
    if (effect->kind == EFFECT_TERMINATE)
        return true;
    return !depends_on_caller(effect) || effect->age >= MAX_AGE * (effect->kind == EFFECT_RECURSIVE ? 3 : 1);
}

void run_emit_rising(Run *run, const State *state, Effect effect)
{
    State when;
    project(run, state, &effect, &when);
    /* The other locks that are held may be what makes an order of two safe. */
    for (guint i = 0; i < state->hold_count && effect.kind == EFFECT_TAKE && !effect.context; i++)
        if (state->holds[i].lock != effect.held.lock)
            when.holds[when.hold_count++] = state->holds[i];
    effect.when = state_view(&when);
    bool is_settled = settles(run, &effect);
    if (!is_settled)
        effect.when.hold_count = 0;
    else if (is_order(&effect))
        order_shorten(run, &effect);
    keep(run, &effect, is_settled ? run->settled : run->effects);
}

static bool makes_hazard(const Effect *effect, const Hold *hold)
{
    if (hold->mode & HOLD_CHILD)
        return effect->kind == EFFECT_EXIT;
    if (effect->kind == EFFECT_TAKE)
        return !(hold->mode & (HOLD_GROUPED | HOLD_UNPROVEN)) &&
               !(hold->lock == effect->subject && (effect->mode & HOLD_RECURSIVE));
    return (effect->kind == EFFECT_EXIT || effect->kind == EFFECT_JOIN) && !(hold->mode & HOLD_UNPROVEN);
}

/* A lock in this function's frame, or in an object that it made, is nothing that a caller can hold. */
static bool concerns_caller(const Effect *effect)
{
    const Term *object = effect->kind == EFFECT_TAKE ? term_object(effect->subject) : NULL;
    return !object || (object->kind != TERM_LOCAL && !(object->flags & TERM_IS_NEW) &&
                       (term_sym(effect->subject) || term_is_entry(effect->subject)));
}

/* An object's flags often say "do not lock", and whoever holds the lock knows how they are set. A caller can
 * still tell those of a parameter's own field. */
static bool needs_clear_flag(const Run *run, const State *state, bool asks_caller)
{
    for (guint i = 0; i < state->fact_count; i++) {
        const Term *test = state->facts[i].term;
        if (test->kind != TERM_BINARY || test->number != OPERATOR_AND || !test->left->left ||
            state->facts[i].range != run->terms->zero || test->left->left->kind != TERM_FIELD)
            continue;
        TermKind object = term_object(test->left->left)->kind;
        if (object != TERM_GLOBAL && !(asks_caller && object == TERM_PARAMETER && term_is_entry(test)))
            return true;
    }
    return false;
}

void run_emit(Run *run, const State *state, Effect effect)
{
    effect.context = NULL;
    Trace doubted = *effect.path;
    doubted.doubts |= DOUBT_FLAG;
    for (guint i = 0; i < state->hold_count; i++) {
        Effect hazard = effect;
        hazard.held = state->holds[i];
        if (effect.kind == EFFECT_TAKE && hazard.held.lock == effect.subject &&
            needs_clear_flag(run, state, false))
            hazard.path = &doubted;
        if (makes_hazard(&effect, &hazard.held))
            run_emit_rising(run, state, hazard);
    }
    if (!concerns_caller(&effect))
        return;
    if (effect.kind == EFFECT_TAKE) {
        effect.subject = lock_for_callers(run, effect.subject);
        effect.path = needs_clear_flag(run, state, true) ? &doubted : effect.path;
    }
    State when;
    project(run, state, &effect, &when);
    effect.when = state_view(&when);
    keep(run, &effect, run->effects);
}

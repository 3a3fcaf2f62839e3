/* What the calls so far may have changed, going by their callees' writes.
 *
 * Writes are in no digest, or one new store would make every caller's summary stale. A run asks about just
 * the symbols that it reads: once for all the callees that its body names, and one by one for the others. */
#include "rules/engine/interpret/run.h"
#include "rules/engine/program/writes.h"

enum { IS_ASKED = 1, HAS_LOST_CELL };

static gpointer ask_about(Run *run, Sym *sym)
{
    gpointer known = key_map_find(&run->changes.syms, GPOINTER_TO_SIZE(sym));
    if (known)
        return known;
    run_ask(run, (Question){.kind = ASK_WRITERS, .sym = sym});
    *key_map_slot(&run->changes.syms, GPOINTER_TO_SIZE(sym)) = GUINT_TO_POINTER(IS_ASKED);
    return GUINT_TO_POINTER(IS_ASKED);
}

static bool is_named_callee(const Run *run, const Call *call)
{
    return call->op && run->function->callees[call->site] == call->callee;
}

static bool other_callee_writes(const Run *run, Function *callee, Sym *sym)
{
    return run_ask(run, (Question){.kind = ASK_WRITES, .function = callee, .sym = sym}).is_so;
}

static bool may_have_changed(Run *run, Sym *sym)
{
    const Changes *changes = &run->changes;
    if (ask_about(run, sym) == GUINT_TO_POINTER(HAS_LOST_CELL) || writes_include(changes->written, sym))
        return true;
    for (guint i = 0; i < changes->others->len; i++)
        if (other_callee_writes(run, changes->others->pdata[i], sym))
            return true;
    return false;
}

static const Term *read_unstored(const Memory *memory, const State *state, const Term *address)
{
    Run *run = memory->data;
    const Term *initial = term_content(memory->terms, TERM_INITIAL, address);
    bool is_changed = run->changes.has_any && term_sym(address) && may_have_changed(run, term_sym(address));
    return is_changed && !state_constraint(state, initial)
               ? term_content(memory->terms, TERM_CURRENT, address)
               : initial;
}

static void lose_cell(const Memory *memory, State *state, const Term *address)
{
    (void)state;
    Run *run = memory->data;
    if (!term_sym(address))
        return;
    ask_about(run, term_sym(address));
    *key_map_slot(&run->changes.syms, GPOINTER_TO_SIZE(term_sym(address))) = GUINT_TO_POINTER(HAS_LOST_CELL);
    run->changes.has_lost = true;
    run->changes.has_any = true;
}

void changes_begin(Run *run)
{
    run->changes = (Changes){.syms = key_map_new(0), .others = g_ptr_array_new()};
    run->memory.read = read_unstored;
    run->memory.lose = lose_cell;
    run->memory.data = run;
}

void changes_end(Run *run)
{
    key_map_clear(&run->changes.syms);
    g_ptr_array_unref(run->changes.others);
}

void run_note_writes(Run *run, const Call *call)
{
    Changes *changes = &run->changes;
    if (run->frame || !call->callee || !writes_name_any(call->callee->writes))
        return;
    changes->has_any = true;
    if (is_named_callee(run, call))
        changes->written = writes_join(run->solver->arena, changes->written, call->callee->writes);
    else if (!g_ptr_array_find(changes->others, call->callee, NULL))
        g_ptr_array_add(changes->others, call->callee);
}

static bool may_overwrite(Run *run, const Call *call, const Term *address)
{
    Sym *sym = term_sym(address);
    if (!sym || (sym->symbol.flags & SYMBOL_SYSTEM) || term_object(address)->kind == TERM_LOCAL)
        return false;
    if (!is_named_callee(run, call))
        return other_callee_writes(run, call->callee, sym);
    ask_about(run, sym);
    return writes_include(call->callee->writes, sym);
}

void run_invalidate(Run *run, State *state, const Call *call)
{
    if (run->frame) {
        replay_invalidate(run, state, call);
        return;
    }
    if (!call->callee || !writes_name_any(call->callee->writes))
        return;
    const Term *stale[MAX_CONSTRAINTS + MAX_CELLS];
    guint count = 0;
    for (guint i = 0; i < state->constraint_count; i++) {
        const Term *tested = term_operand(state->constraints[i].term);
        if (term_is_content(tested) && may_overwrite(run, call, tested->left))
            stale[count++] = tested->left;
    }
    for (guint i = 0; i < state->cell_count; i++)
        if (may_overwrite(run, call, state->cells[i].address))
            stale[count++] = state->cells[i].address;
    for (guint i = 0; i < count; i++)
        state_store(&run->memory, state, stale[i], term_content(run->terms, TERM_CURRENT, stale[i]));
}

/* A function's summaries: the one with no context, and one for each context that a caller has asked for. */
#include "rules/dump/page.h"

static const FlagName hold_modes[] = {
    {HOLD_SHARED, "shared"},   {HOLD_RECURSIVE, "recursive"}, {HOLD_ONCE, "once"},
    {HOLD_SPIN, "spin"},       {HOLD_UNPROVEN, "unproven"},   {HOLD_CHILD, "child"},
    {HOLD_GROUPED, "grouped"}, {HOLD_COUNTED, "counted"},     {0}};

static const FlagName evidence_kinds[] = {
    {EVIDENCE_MODEL, "model"},   {EVIDENCE_VIRTUAL, "virtual"},         {EVIDENCE_POINTER, "pointer"},
    {EVIDENCE_OWNER, "owner"},   {EVIDENCE_SYSTEM, "system"},           {EVIDENCE_WIDE, "wide"},
    {EVIDENCE_IMPORT, "import"}, {EVIDENCE_ALLOWED_FOR, "allowed-for"}, {0}};

static const char *spell_terms(Page *page, const Term *const *terms, guint count)
{
    GString *list = page_list(page);
    for (guint i = 0; i < count; i++)
        page_add(list, spell_term(page, terms[i]));
    return list->str;
}

static const char *spell_parameters(Page *page, guint32 mask)
{
    GString *list = page_list(page);
    for (guint i = 0; i < 32; i++)
        if (mask >> i & 1)
            page_add(list, page_text(page, "parameter%u", i));
    return list->str;
}

static const char *spell_lock(Page *page, const Term *lock, guint mode)
{
    const char *modes = page_flags(page, mode, hold_modes);
    return *modes ? page_text(page, "%s [%s]", spell_term(page, lock), modes) : spell_term(page, lock);
}

/* A choice has no place of its own, so the call before it shows the target that was chosen. */
static void dump_witness(Page *page, guint depth, const char *label, const Trace *path)
{
    if (!path)
        return;
    GString *steps = page_list(page);
    for (const Trace *step = path; step; step = step->next)
        if (step->function->kind == FUNCTION_BODY)
            page_add(steps, page_text(page, "%s %s", spell_function(page, step->function),
                                      spell_place(page, step->function, step->op)));
    const char *evidence = page_flags(page, path->evidence, evidence_kinds);
    page_item(page, depth, label,
              *evidence ? page_text(page, "%s  [evidence: %s]", steps->str, evidence) : steps->str);
}

static void dump_hold(Page *page, guint depth, const char *label, const Hold *hold)
{
    page_line(page, depth, "%s: %s%s%s", label, spell_lock(page, hold->lock, hold->mode),
              hold->has_guard ? ", by a guard" : "", hold->leak ? ", leaked" : "");
    dump_witness(page, depth + 1, "taken at", hold->taken);
}

static void dump_snapshot(Page *page, guint depth, const Snapshot *snapshot)
{
    for (guint i = 0; i < snapshot->constraint_count; i++)
        page_item(page, depth, "when", spell_constraint(page, &snapshot->constraints[i]));
    for (guint i = 0; i < snapshot->cell_count; i++)
        page_line(page, depth, "stores: %s = %s", spell_object(page, snapshot->cells[i].address),
                  spell_term(page, snapshot->cells[i].value));
    for (guint i = 0; i < snapshot->hold_count; i++)
        dump_hold(page, depth, "holds", &snapshot->holds[i]);
    page_item(page, depth, "releases", spell_terms(page, snapshot->released, snapshot->released_count));
}

static const char *spell_exception(Page *page, const Effect *effect)
{
    static const char *const tests[] = {
        [TESTS_OPEN] = "", [TESTS_STATUS] = " [on an outside status]", [TESTS_OTHER] = " [on another test]"};
    const Exception *exception = &effect->exception;
    const char *name = exception->is_current ? "what a caller is handling" : "an unknown type";
    if (exception->type)
        name = exception->type->symbol.name;
    else if (exception->names)
        name = exception->names[0];
    return page_text(page, "%s%s", name, tests[effect->tests]);
}

static const char *spell_event(Page *page, const Effect *effect)
{
    const char *subject = effect->subject ? spell_term(page, effect->subject) : "";
    switch ((EffectKind)effect->kind) {
    case EFFECT_EXIT:
        return page_text(page, "%s through %s", effect->mode == ENDING_EXIT ? "exits" : "exits quickly",
                         subject);
    case EFFECT_TAKE:
        return page_text(page, "takes %s", spell_lock(page, effect->subject, effect->mode));
    case EFFECT_THROW:
        return page_text(page, "throws %s", spell_exception(page, effect));
    case EFFECT_TERMINATE:
        return page_text(page, "terminates in %s on %s", spell_function(page, effect->boundary),
                         spell_exception(page, effect));
    case EFFECT_SPAWN:
        return page_text(page, "starts a thread on %s", subject);
    case EFFECT_JOIN:
        return page_text(page, "joins the thread of %s", subject);
    case EFFECT_RECURSIVE:
        return page_text(page, "makes %s recursive", subject);
    case EFFECT_NULL_USE:
        return page_text(page, "uses %s untested", subject);
    case EFFECT_DISPATCH:
        return "makes a call with very many targets, of which some lock";
    case EFFECT_THREAD_END:
        return "ends the thread";
    case EFFECT_WAIT:
        break;
    }
    return "waits for another thread";
}

static void dump_effect(Page *page, const char *label, const Effect *effect)
{
    page_item(page, 2, label, spell_event(page, effect));
    if (effect->held.lock)
        dump_hold(page, 3, "under", &effect->held);
    if (effect->attributes)
        page_item(page, 3, "if recursive", spell_term(page, effect->attributes));
    dump_snapshot(page, 3, &effect->when);
    dump_witness(page, 3, "rose through", effect->context);
    dump_witness(page, 3, "witness", effect->path);
}

/* The names of the flags that are set, each given as a row whose bit is the flag itself. */
#define SET_FLAGS(page, ...) page_flags(page, 1, (const FlagName[]){__VA_ARGS__, {0}})

static void dump_leak(Page *page, const Leak *leak)
{
    dump_hold(page, 2, "leak", &leak->hold);
    dump_witness(page, 3, "leaves at", leak->leaves);
    page_item(page, 3, "is",
              SET_FLAGS(page, {leak->by_exception, "by exception"},
                        {leak->signals_success, "a signal of success"}, {leak->is_conditional, "conditional"},
                        {leak->is_reached, "reached"}, {leak->is_handed_over, "handed over"}));
}

/* What the summary wants to be told by a caller, and what it admits of itself. */
static void dump_remarks(Page *page, const Instance *instance)
{
    const Summary *summary = &instance->summary;
    page_item(page, 2, "is",
              SET_FLAGS(page, {instance->is_applied, "applied by a caller"},
                        {instance->runs > 1, "in a cycle"}, {summary->is_coarse, "coarse"},
                        {!summary->lists_stores, "missing stores"},
                        {summary->calls_under_lock, "calling a parameter under a lock"}));
    page_item(page, 2, "may lack",
              SET_FLAGS(page, {summary->lost & LOST_WAYS, "outcomes"}, {summary->lost & LOST_HOLDS, "holds"},
                        {summary->lost & LOST_TAKES, "takes"}, {summary->lost & LOST_EVENTS, "events"}));
    page_item(page, 2, "wants the class of", summary->wants_type ? "parameter0" : "");
    page_item(page, 2, "wants the code in", spell_parameters(page, summary->wants_code));
    page_item(page, 2, "wants the code in", spell_terms(page, summary->called, summary->called_count));
    page_item(page, 2, "wants the value of", spell_terms(page, summary->sensitive, summary->sensitive_count));
    page_item(page, 2, "uses untested", spell_parameters(page, summary->dereferences));
}

static const char *spell_context(Page *page, Context context)
{
    GString *list = page_list(page);
    for (guint i = 0; i < context.count; i++) {
        Binding binding = context.bindings[i];
        const char *text =
            binding.term
                ? page_text(page, "%s == %s", spell_term(page, binding.term), spell_term(page, binding.value))
                : page_text(page, "this of class %s", binding.value->sym->symbol.name);
        page_add(list, text);
    }
    return context.count ? list->str : "any call";
}

static void dump_instance(Page *page, const Instance *instance)
{
    const Summary *summary = &instance->summary;
    page_line(page, 1, "summary for %s", spell_context(page, instance->context));
    dump_remarks(page, instance);
    if (!summary->outcome_count)
        page_line(page, 2, "never returns");
    for (guint i = 0; i < summary->outcome_count; i++) {
        page_line(page, 2, "outcome %u", i + 1);
        dump_snapshot(page, 3, &summary->outcomes[i]);
    }
    for (guint i = 0; i < summary->effect_count; i++)
        dump_effect(page, effect_rises(summary->effects[i]) ? "rising" : "effect", summary->effects[i]);
    for (guint i = 0; i < summary->settled_count; i++)
        dump_effect(page, "settled", summary->settled[i]);
    for (guint i = 0; i < summary->leak_count; i++)
        dump_leak(page, summary->leaks[i]);
}

void dump_summaries(Page *page)
{
    Solver *solver = page->engine->solver;
    dump_instance(page, solver_instance(solver, page->function, (Context){0}));
    for (guint i = 0; i < solver->instances->len; i++) {
        const Instance *instance = solver->instances->pdata[i];
        if (instance->function == page->function && instance->context.count)
            dump_instance(page, instance);
    }
}

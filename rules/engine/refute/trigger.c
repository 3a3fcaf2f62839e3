/* What sets a fault off, in words. */
#include "rules/engine/refute/search.h"

static Spark spark(Codebase *codebase, TriggerKind kind, const Function *function, Place place, char *text)
{
    Spark made = {kind, arena_string(codebase->arena, text), place.line ? function : NULL, place, {0}};
    g_free(text);
    return made;
}

static const char *callee_name(const Passed *passed)
{
    const Function *callee = passed->call.callee;
    while (callee && !callee->sym)
        callee = callee->targets[0];
    if (callee)
        return callee->sym->symbol.name;
    const Sym *pointer = value_sym(passed->frame->function, passed->call.op->value);
    return pointer ? pointer->symbol.name : "a call through a pointer";
}

static char *spell_subject(const Test *test, Origin origin)
{
    const Frame *first = test->frame;
    while (first->parent)
        first = first->parent;
    const Function *function = first->function;
    if (origin.term && origin.term->kind == TERM_PARAMETER &&
        origin.term->number < function->body.parameter_count)
        return g_strdup_printf("argument %d of %s",
                               (int)origin.term->number + !function_has(function, SYMBOL_METHOD),
                               function->sym->symbol.name);
    const Sym *sym = origin.kind == ORIGIN_DATA ? test_sym(test) : NULL;
    if (sym)
        return g_strdup_printf("'%s'", sym->symbol.name);
    return origin.passed ? g_strdup_printf("what %s gives", callee_name(origin.passed)) : NULL;
}

/* NULL if the range has no short name. */
static char *spell_range(const Range *range)
{
    if (!range || !range->count || range->at[0].high == OWN_THREAD - 1 || range->at[0].low == OWN_THREAD)
        return NULL;
    Interval first = range->at[0];
    Interval last = range->at[range->count - 1];
    bool is_unbounded = first.low == G_MININT64 && last.high == G_MAXINT64;
    if (range->count == 2 && is_unbounded && last.low - 2 == first.high)
        return g_strdup_printf("is not %" G_GINT64_FORMAT, first.high + 1);
    if (range->count > 1)
        return NULL;
    if (first.low == first.high)
        return g_strdup_printf("is %" G_GINT64_FORMAT, first.low);
    if (first.low == G_MININT64)
        return g_strdup_printf("is below %" G_GINT64_FORMAT, first.high + 1);
    return first.high == G_MAXINT64 ? g_strdup_printf("is above %" G_GINT64_FORMAT, first.low - 1) : NULL;
}

/* A status is tested against zero. Any other number is a value. */
static bool may_be_failure(const Range *range)
{
    return !range || range_has(range, 0) != range_has(range, -1) ||
           range_has(range, 0) != range_has(range, 1);
}

static char *spell_test(const Decider *decider)
{
    const Test *test = decider->test;
    Origin origin = test_origin(test);
    if (test->kind == TEST_THROWN)
        return g_strdup_printf("%s throws", callee_name(origin.passed));
    if (decider->is_failure && test_is_of_loop(test) && origin.kind == ORIGIN_DATA)
        return g_strdup("this loop comes to its end");
    bool is_status = (origin.kind == ORIGIN_OUTSIDE || origin.kind == ORIGIN_MISUSE) && !origin.is_payload;
    if (is_status && origin.passed && decider->is_failure && may_be_failure(test_operand_range(test)) &&
        strncmp(callee_name(origin.passed), "__", 2) != 0)
        return g_strdup_printf("%s fails", callee_name(origin.passed));
    g_autofree char *subject = spell_subject(test, origin);
    g_autofree char *range =
        origin.term == term_operand(test->term) ? spell_range(test_operand_range(test)) : NULL;
    if (subject && range)
        return g_strdup_printf("%s %s", subject, range);
    const char *outcome = decider->is_failure ? "fails" : test->edge ? "is false" : "is true";
    const char *what = decider->is_assertion ? "assertion" : "test";
    return subject ? g_strdup_printf("this %s of %s %s", what, subject, outcome)
                   : g_strdup_printf("this %s %s", what, outcome);
}

/* A range's loop has no test in the source, so its place is that of its first operation. */
static Place place_of(const Test *test)
{
    if (!test->block)
        return test->op->place;
    const Body *body = &test->frame->function->body;
    const Block *turn = &body->blocks[test->block->next[0]];
    return test->block->place.line || !turn->op_count ? test->block->place : body->ops[turn->first_op].place;
}

/* For a frame of a library's code, the one that the project's code called; otherwise NULL. */
static const Frame *library_entry(const Frame *frame)
{
    for (; !function_is_project(frame->function) && frame->parent; frame = frame->parent)
        if (function_is_project(frame->parent->function))
            return frame->call.op ? frame : NULL;
    return NULL;
}

/* The commonest way to fail that is in the range, or else the number nearest to zero. */
static gint64 likely_result(const Range *range)
{
    if (range_has(range, -1) || range_has(range, 0))
        return range_has(range, -1) ? -1 : 0;
    Interval last = range->at[range->count - 1];
    return last.low > 0 ? last.low : last.high;
}

static SparkCall failing_call(const Test *test)
{
    Origin origin = test_origin(test);
    const Passed *passed = origin.passed;
    bool is_result = passed && origin.term && origin.term->kind == TERM_FRESH &&
                     origin.term == term_operand(test->term) &&
                     (origin.kind == ORIGIN_OUTSIDE || origin.kind == ORIGIN_MISUSE);
    const Range *range = is_result ? test_operand_range(test) : NULL;
    if (!range || !range->count || !passed->call.op || !passed->call.callee)
        return (SparkCall){0};
    return (SparkCall){callee_name(passed), passed->frame->function, passed->call.op->place,
                       likely_result(range)};
}

static const char *const starts[] = {
    [TRIGGER_ALWAYS] = "whenever", [TRIGGER_OUTSIDE] = "when", [TRIGGER_INVARIANT] = "only if"};

Spark trigger_of_test(const Decider *decider, TriggerKind kind)
{
    const Test *test = decider->test;
    Codebase *codebase = test->frame->replay->solver->codebase;
    const Frame *entry = library_entry(test->frame);
    if (entry)
        return spark(codebase, kind, entry->parent->function, entry->call.op->place,
                     g_strdup_printf("%s %s fails", starts[kind], entry->function->sym->symbol.name));
    g_autofree char *text = spell_test(decider);
    Spark made = spark(codebase, kind, test->frame->function, place_of(test),
                       g_strdup_printf("%s %s", starts[kind], text));
    made.call = failing_call(test);
    return made;
}

Spark trigger_from_above(Codebase *codebase, Spark above, Spark own)
{
    if (above.kind != TRIGGER_ALWAYS || above.function || !own.function || own.kind >= G_N_ELEMENTS(starts) ||
        !g_str_has_prefix(own.text, starts[own.kind]))
        return above;
    return spark(codebase, TRIGGER_ALWAYS, NULL, (Place){0},
                 g_strdup_printf("%s%s at %s:%u, which a caller brings about", starts[TRIGGER_ALWAYS],
                                 own.text + strlen(starts[own.kind]),
                                 function_file(own.function, own.place.file), own.place.line));
}

Spark trigger_of_lookup(const Decider *decider, const Function *lookup)
{
    const Test *test = decider->test;
    return spark(test->frame->replay->solver->codebase, TRIGGER_OUTSIDE, test->frame->function,
                 place_of(test),
                 g_strdup_printf("when the key that %s looks up is rejected", lookup->sym->symbol.name));
}

Spark trigger_of_model(const Search *search, const Effect *effect, TriggerKind kind)
{
    const Trace *path = effect->path;
    const Function *callee = trace_end(path)->callee;
    const Trace *at = trace_last_in_project(path);
    bool is_exception = effect_is_exception(effect);
    const Model *model = is_exception ? function_throw_model(callee) : callee->model;
    const char *because = model ? model->because : NULL;
    bool exits = !is_exception && (callee->traits & TRAIT_EXITS);
    char *text = g_strdup_printf("%s %s %s%s%s", kind == TRIGGER_INVARIANT ? "only if" : "when",
                                 callee->sym->symbol.name, exits ? "exits" : "throws",
                                 because ? ", as it can " : "", because ? because : "");
    return spark(search->engine->codebase, kind, at ? at->function : NULL,
                 at && at->op ? at->op->place : (Place){0}, text);
}

Spark trigger_of_first_use(const Search *search, const FirstUse *use)
{
    const Function *function = use->frame->function;
    return spark(search->engine->codebase, TRIGGER_FIRST_USE, function, use->place,
                 g_strdup_printf("only if this is the first call of %s", function->sym->symbol.name));
}

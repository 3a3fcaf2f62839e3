/* What a site does, in words. */
#include "rules/answers/inquiry.h"
#include "rules/engine/graph/graph.h"

enum { NAMES_IN_A_SENTENCE = 3 };

char *quoted_names(const GPtrArray *names)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, NAMES_IN_A_SENTENCE); i++)
        g_string_append_printf(text, "%s'%s'", i ? ", " : "", (const char *)names->pdata[i]);
    if (names->len > NAMES_IN_A_SENTENCE)
        g_string_append_printf(text, " and %u more", names->len - NAMES_IN_A_SENTENCE);
    return g_string_free(text, FALSE);
}

static void add_lock_name(GPtrArray *names, const Term *lock)
{
    g_autofree char *name = lock_name(lock);
    names_add(names, name);
}

/* What a call comes to. */
typedef struct {
    guint marks;
    GPtrArray *taken, *tried, *released; /* names */
} Upshot;

static void add_effects(const Desk *desk, Function *callee, Upshot *upshot)
{
    Engine *engine = desk->engine;
    upshot->marks |= engine_effect(engine, callee, EFFECT_EXIT) ? MARK_EXIT : 0;
    upshot->marks |= engine_effect(engine, callee, EFFECT_THROW) ? MARK_THROW : 0;
    const GArray *waits = sites_leads(desk->sites, callee, DEED_WAIT);
    for (guint i = 0; i < waits->len && !(upshot->marks & MARK_WAIT); i++)
        upshot->marks |=
            sites_may_wait(desk->sites, callee, &g_array_index(waits, Lead, i).deed) ? MARK_WAIT : 0;
    const Summary *summary = engine_summary(engine, callee, effect_traits(EFFECT_TAKE));
    FOR_EACH_EFFECT (take, summary, EFFECT_TAKE)
        if (lock_sym(take->subject) && engine_takes_lock(engine, take) &&
            (trace_first_in_project(take->path) || take->subject->is_closed))
            add_lock_name(upshot->taken, take->subject);
}

/* A wrapper's name for its lock gives way to the site's. */
static void add_deeds(const Desk *desk, Function *function, guint site, Upshot *upshot)
{
    static const guint marks[DEED_KIND_COUNT] = {[DEED_WAIT] = MARK_WAIT, [DEED_THROW] = MARK_THROW};
    GPtrArray *const names[DEED_KIND_COUNT] = {
        [DEED_TAKE] = upshot->taken, [DEED_TRY] = upshot->tried, [DEED_RELEASE] = upshot->released};
    const GArray *deeds = sites_deeds(desk->sites, function);
    guint takes = 0;
    for (guint i = 0; i < deeds->len; i++) {
        const Deed *deed = &g_array_index(deeds, Deed, i);
        if (deed->site != site)
            continue;
        if (deed->kind == DEED_TAKE && !takes++)
            g_ptr_array_set_size(upshot->taken, 0);
        upshot->marks |= marks[deed->kind];
        if (deed->lock)
            add_lock_name(names[deed->kind], deed->lock);
    }
}

static void append_names(GString *text, const char *start, const GPtrArray *names)
{
    g_autofree char *list = quoted_names(names);
    if (names->len)
        g_string_append_printf(text, "%s%s", start, list);
}

static char *callee_name(const Function *function, guint site)
{
    const Function *callee = function->callees[site];
    const Value *called = &function->body.values[function_site(function, site)->value];
    if (callee && callee->kind == FUNCTION_CHOICE && called->kind == VALUE_FUNCTION)
        return g_strdup(function->syms[called->symbol]->symbol.name);
    return callee ? story_name(callee) : NULL;
}

static void append_call(GString *text, const Function *function, guint site)
{
    const Op *op = function_site(function, site);
    const Function *callee = function->callees[site];
    g_autofree char *name = callee_name(function, site);
    g_string_append_printf(text, "%s %s", op->flags & OP_IMPLICIT ? "runs" : "calls", name);
    if (op->flags & OP_VIRTUAL)
        g_string_append(text, " (virtual)");
    else if (function->body.values[op->value].kind != VALUE_FUNCTION)
        g_string_append(text, " through a pointer");
    if (callee->target_count > 1 && callee->choice != CHOICE_LINKER)
        g_string_append_printf(text, ", one of %u targets", callee->target_count);
    if (site >= function->body.op_count)
        g_string_append(text, " at the end of the scope");
}

static void append_action(GString *text, const Function *function, guint site)
{
    const Op *op = function_site(function, site);
    if (function->callees[site])
        append_call(text, function, site);
    else if (op->kind == OP_THROW)
        g_string_append_printf(text, "throws %s",
                               op->flags & OP_ANY ? "again" : function->syms[op->symbol]->symbol.name);
    else if (op->kind == OP_UNSEEN)
        g_string_append_printf(text, "has %s, which is not understood", unseen_text(op->unseen));
    else
        g_string_append(text,
                        op->kind == OP_CALL ? "calls a pointer with no known target" : "stores a value");
}

static void append_upshot(GString *text, const Upshot *upshot, const Op *op)
{
    for (guint bit = 0; op->kind == OP_CALL && 1U << bit < MARK_LOCK; bit++)
        if (upshot->marks >> bit & 1)
            g_string_append_printf(text, "; can %s", mark_name(bit));
    append_names(text, "; locks ", upshot->taken);
    append_names(text, "; tries to lock ", upshot->tried);
    append_names(text, "; unlocks ", upshot->released);
}

static void append_holds(GString *text, const Desk *desk, const Function *function, guint site)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    const GPtrArray *holds = sites_held(desk->sites, function);
    for (guint i = 0; i < holds->len; i++)
        if (((const HeldSite *)holds->pdata[i])->site == site)
            add_lock_name(names, ((const HeldSite *)holds->pdata[i])->lock);
    append_names(text, "; holds ", names);
}

static void add_remark(Inquiry *inquiry, Remark remark, const Function *function, guint site)
{
    remark.at = story_location(function, function_site(function, site));
    remark.function = story_name(function);
    remark.callee = callee_name(function, site);
    explanation_add_remark(inquiry->out, remark);
}

void remark_on_call(Inquiry *inquiry, RemarkKind kind, Function *function, guint site)
{
    const Desk *desk = inquiry->desk;
    g_autoptr(GPtrArray) taken = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) tried = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) released = g_ptr_array_new_with_free_func(g_free);
    Upshot upshot = {0, taken, tried, released};
    Function *callees[] = {function->callees[site],
                           graph_indirect_callee(desk->engine->codebase, function, site)};
    for (gsize i = 0; i < G_N_ELEMENTS(callees); i++)
        if (callees[i])
            add_effects(desk, callees[i], &upshot);
    add_deeds(desk, function, site, &upshot);
    upshot.marks |= taken->len ? MARK_LOCK : 0;
    GString *text = g_string_new(NULL);
    append_action(text, function, site);
    append_upshot(text, &upshot, function_site(function, site));
    if (kind == REMARK_LINE)
        append_holds(text, desk, function, site);
    add_remark(inquiry, (Remark){kind, .text = g_string_free(text, FALSE), .marks = upshot.marks}, function,
               site);
}

static bool has_lock_deed(const Desk *desk, Function *function, guint site)
{
    const GArray *deeds = sites_deeds(desk->sites, function);
    for (guint i = 0; i < deeds->len; i++)
        if (g_array_index(deeds, Deed, i).site == site && g_array_index(deeds, Deed, i).lock)
            return true;
    return false;
}

void remark_on_line(Inquiry *inquiry, Function *function, guint line)
{
    guint count = 0;
    for (guint site = 0; site < function_site_count(function); site++) {
        const Op *op = function_site(function, site);
        bool is_deed = op->kind == OP_CALL || op->kind == OP_THROW || op->kind == OP_UNSEEN ||
                       has_lock_deed(inquiry->desk, function, site);
        if (is_deed && op->place.line == line && op->place.file == function->body.place.file) {
            remark_on_call(inquiry, REMARK_LINE, function, site);
            count++;
        }
    }
    Place place = {function->body.place.file, line, 0, 0};
    if (!count)
        explanation_add_remark(inquiry->out,
                               (Remark){REMARK_LINE, story_location(function, &(Op){.place = place}),
                                        story_name(function), g_strdup("makes no call"), NULL, 0});
}

static void remark_on_calls(Inquiry *inquiry, const Function *function, const Function *target)
{
    FOR_EACH (Function, caller, function->callers) {
        if (caller->kind == FUNCTION_CHOICE)
            remark_on_calls(inquiry, caller, target);
        for (guint site = 0; function_is_project(caller) && site < function_site_count(caller); site++) {
            if (caller->callees[site] != function)
                continue;
            g_autofree char *name = story_name(target);
            GString *text = g_string_new("calls ");
            gsize length = g_string_append(text, name)->len;
            append_holds(text, inquiry->desk, caller, site);
            guint marks = text->len > length ? MARK_LOCK : 0;
            add_remark(inquiry, (Remark){REMARK_CALLER, .text = g_string_free(text, FALSE), .marks = marks},
                       caller, site);
        }
    }
}

void remark_on_callers(Inquiry *inquiry, const Function *function)
{
    remark_on_calls(inquiry, function, function);
}

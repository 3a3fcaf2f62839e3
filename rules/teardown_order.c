#include "rules/engine/query/ruled_out.h"
#include "rules/rules.h"

static bool calls_before(Engine *engine, Function *function, guint end, const Function *wanted)
{
    for (guint site = 0; site < MIN(end, function->body.op_count); site++)
        if (function->callees[site] && reach_contains(reach_from(engine, function->callees[site]), wanted))
            return true;
    return false;
}

/* Whether every way to this site has been through the function that builds a local static. */
static bool is_built_before(Engine *engine, Function *function, guint site, const ExitHandler *used,
                            guint depth)
{
    if (function == used->registrar ? used->site < site
                                    : calls_before(engine, function, site, used->registrar))
        return true;
    for (guint i = 0; (function->body.flags & BODY_INITIALISER) && i < engine->initialisers->len; i++) {
        Function *earlier = engine->initialisers->pdata[i];
        if (earlier->unit == function->unit && earlier->index < function->index &&
            calls_before(engine, earlier, G_MAXUINT, used->registrar))
            return true;
    }
    FOR_EACH (Function, caller, function->callers) {
        guint call = 0;
        while (call < function_site_count(caller) && caller->callees[call] != function)
            call++;
        if (depth == 0 || caller->kind != FUNCTION_BODY ||
            !is_built_before(engine, caller, call, used, depth - 1))
            return false;
    }
    return function->callers;
}

/* For two that are both built at load time. */
static const char *why_built_later(const ExitHandler *handler, const ExitHandler *used)
{
    const Function *a = handler->registrar;
    const Function *b = used->registrar;
    if (a->syms[a->body.place.file] == b->syms[b->body.place.file])
        return b->body.place.line > a->body.place.line ? "is defined later, and so destroyed first" : NULL;
    bool in_header = function_has(b, SYMBOL_INLINE) || !(used->object->symbol.flags & SYMBOL_EXTERNAL);
    return in_header && a->unit == b->unit ? NULL : "is in another file, and may be destroyed first";
}

/* Why `used` is gone, or may be, when `handler` runs; NULL if it is still there. */
static const char *why_destroyed(Engine *engine, const ExitHandler *handler, const ExitHandler *used)
{
    if (handler == used || handler->phase == PHASE_QUICK_EXIT)
        return NULL;
    if ((handler->phase == PHASE_THREAD_LOCAL) != (used->phase == PHASE_THREAD_LOCAL))
        return used->phase == PHASE_THREAD_LOCAL ? "is destroyed first, like every thread_local" : NULL;
    if (handler->phase == PHASE_UNLOAD)
        return "is destroyed first, since destructor functions run after all statics";
    if (!handler->registrar)
        return NULL;
    if (handler_is_registered_at_load(used))
        return handler_is_registered_at_load(handler) ? why_built_later(handler, used) : NULL;
    bool is_built = is_built_before(engine, handler->registrar, handler->site, used, 2);
    return is_built ? NULL : "is destroyed first if its first use comes later";
}

static bool is_set_by(const Function *destructor, const Sym *flag)
{
    for (guint site = 0; flag && flag->symbol.kind == SYMBOL_VARIABLE && site < destructor->body.op_count;
         site++) {
        const Op *op = function_site(destructor, site);
        if (op->kind == OP_STORE && value_sym(destructor, op->target) == flag &&
            destructor->body.values[op->value].kind == VALUE_CONSTANT)
            return true;
    }
    return false;
}

/* Whether the path branches on a variable by which the object's destructor says that it has run. */
static bool tests_if_alive(const Trace *path, const ExitHandler *used)
{
    for (; path; path = path->next) {
        const Body *body = &path->function->body;
        for (guint i = 0; i < body->block_count; i++) {
            guint32 tested = body->blocks[i].end == END_BRANCH ? body->blocks[i].condition : 0;
            while (body->values[tested].kind == VALUE_BINARY)
                tested = body->values[tested].left;
            if (is_set_by(used->code, value_sym(path->function, tested)))
                return true;
        }
    }
    return false;
}

/* All the late uses of one object are one finding. */
static void check_use(Reporter *reporter, const ExitHandler *handler, const Reach *reach, Function *user,
                      guint site)
{
    Engine *engine = reporter->engine;
    Sym *variable = op_static_used(user, function_site(user, site));
    const ExitHandler *used = variable ? engine_destroyer(engine, variable) : NULL;
    const char *why = used && used->code != handler->code ? why_destroyed(engine, handler, used) : NULL;
    if (!why || !engine_same_program(engine, used->registrar->programs, handler->bound->programs))
        return;
    const Trace *path = reach_path(engine, reach, user, site);
    const Trace *at = trace_first_in_project(path);
    if (!at || path_is_ruled_out(path) || tests_if_alive(path, used))
        return;
    const Op *built = function_site(used->registrar, used->site);
    Finding *finding = report(reporter, cause_at(used->registrar, built, variable->symbol.name),
                              trace_cost(path), at->function, at->op);
    if (!finding)
        return;
    g_autofree char *name = story_handler_name(handler);
    finding->subject = g_strdup(variable->symbol.name);
    finding->subject_at = story_declaration(engine, variable);
    finding_say(finding,
                "use the object before the handler is registered or its owner is built, or never destroy it",
                "%s uses '%s' at exit, which %s", name, finding->subject, why);
    story_add_handler(finding_add_part(finding, "first", 0), used);
    StoryPart *part = finding_add_part(finding, "then", 0);
    g_autofree char *last = g_strdup_printf("uses '%s'", finding->subject);
    story_add_handler(part, handler);
    story_add_calls(finding, part, path, last);
    if (handler->phase == PHASE_UNLOAD && used->phase == PHASE_STATIC &&
        handler_is_registered_at_load(used) && function_is_library(handler->code))
        story_assume(finding,
                     g_strdup("the library is linked statically, or loaded with dlopen and left open"));
}

void teardown_order(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    for (guint i = 0; i < engine->handlers->len; i++) {
        const ExitHandler *handler = engine->handlers->pdata[i];
        const Reach *reach = reach_from(engine, handler->code);
        for (guint k = 0; k < reach->functions->len; k++) {
            Function *user = reach->functions->pdata[k];
            for (guint site = 0; site < user->body.op_count; site++)
                check_use(reporter, handler, reach, user, site);
        }
    }
}

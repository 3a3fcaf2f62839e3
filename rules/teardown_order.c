#include "rules/engine/query/order.h"
#include "rules/rules.h"

/* Whether a local static is built before the handler is registered, and so outlives it. */
static Order built_first(Engine *engine, const ExitHandler *handler, const ExitHandler *used)
{
    if (!handler->registrar || handler_is_registered_at_load(used) || handler->phase == PHASE_UNLOAD ||
        (handler->phase == PHASE_THREAD_LOCAL) != (used->phase == PHASE_THREAD_LOCAL))
        return ORDER_NEVER;
    return already_ran(engine, (Moment){used->registrar, function_site(used->registrar, used->site)},
                       (Moment){handler->registrar, function_site(handler->registrar, handler->site)});
}

static bool is_defined_before(const Function *a, const Function *b)
{
    const Place *first = &a->body.place;
    const Place *second = &b->body.place;
    return first->line != second->line ? first->line < second->line : first->column < second->column;
}

/* For two that are both built at load time. */
static const char *why_built_later(const ExitHandler *handler, const ExitHandler *used)
{
    const Function *a = handler->registrar;
    const Function *b = used->registrar;
    if (function_build_order(b) < function_build_order(a))
        return NULL;
    bool is_by_priority = function_build_order(a) < function_build_order(b);
    if (is_by_priority && a->unit == b->unit)
        return "is built later by its priority, and so destroyed first";
    if (!is_by_priority && a->syms[a->body.place.file] == b->syms[b->body.place.file])
        return is_defined_before(a, b) ? "is defined later, and so destroyed first" : NULL;
    bool in_header = function_has(b, SYMBOL_INLINE) || !(used->object->symbol.flags & SYMBOL_EXTERNAL);
    return in_header && a->unit == b->unit ? NULL : "is in another file, and may be destroyed first";
}

/* Why `used` is gone, or may be, when `handler` runs; NULL if it is still there. */
static const char *why_destroyed(const ExitHandler *handler, const ExitHandler *used)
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
    return "is destroyed first if its first use comes later";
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

static void tell(Engine *engine, Finding *finding, const ExitHandler *handler, const ExitHandler *used,
                 const Trace *path)
{
    g_autofree char *name = story_handler_name(handler);
    finding->subject = g_strdup(used->object->symbol.name);
    finding->subject_at = story_declaration(engine, used->object);
    finding_say(finding,
                "use the object before the handler is registered or its owner is built, or never destroy it",
                "%s uses '%s' at exit, which %s", name, finding->subject, why_destroyed(handler, used));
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

/* All the late uses of one object are one finding. */
static void check_use(Reporter *reporter, const ExitHandler *handler, const Reach *reach, Function *user,
                      guint site)
{
    Engine *engine = reporter->engine;
    Sym *variable = op_static_used(user, function_site(user, site));
    const ExitHandler *used = variable ? engine_destroyer(engine, variable) : NULL;
    const char *why = used && used->code != handler->code ? why_destroyed(handler, used) : NULL;
    if (!why || !engine_same_program(engine, used->registrar->programs, handler->bound->programs))
        return;
    const Trace *path = reach_path(engine, reach, user, site);
    if (!trace_first_in_project(path))
        return;
    g_autofree char *cause =
        cause_at(used->registrar, function_site(used->registrar, used->site), variable->symbol.name);
    Order built = built_first(engine, handler, used);
    Claim claim = claim_of_path(path);
    claim.is_use = true;
    claim.handler = handler;
    claim.evidence = (tests_if_alive(path, used) ? EVIDENCE_ALLOWED_FOR : 0) |
                     (built == ORDER_LIKELY ? EVIDENCE_RAN_BEFORE : 0);
    Look look = built == ORDER_ALWAYS ? look_refuted("the object is built before the handler is registered")
                                      : look_at(reporter, cause, claim);
    if (look.trigger.kind == TRIGGER_FIRST_USE && look.trigger.function == used->registrar)
        look.evidence |= EVIDENCE_ALLOWED_FOR; /* that first call builds the object too */
    const Trace *at = trace_first_in_project(look.is_refuted ? path : look.effect.path);
    Finding *finding = report(reporter, cause, &look, trace_cost(path), at->function, at->op);
    if (finding)
        tell(engine, finding, handler, used, look.effect.path);
}

void teardown_order(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    g_autoptr(Sieve) sieve = sieve_new(engine, site_uses_destroyed);
    for (guint i = 0; i < engine->handlers->len; i++) {
        const ExitHandler *handler = engine->handlers->pdata[i];
        const Reach *reach = sieve_reach(sieve, handler->code);
        for (guint k = 0; k < reach->functions->len; k++) {
            Function *user = reach->functions->pdata[k];
            for (guint site = 0; site < user->body.op_count; site++)
                check_use(reporter, handler, reach, user, site);
        }
    }
}

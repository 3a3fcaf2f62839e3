#include "rules/engine/loading/load_order.h"
#include "rules/engine/loading/static_uses.h"
#include "rules/engine/query/order.h"
#include "rules/rules.h"

/* Why an object is gone, or may be, when a handler runs. */
typedef struct {
    const char *why; /* NULL if it is still there */
    Evidence evidence;
    const Trace *registration; /* from an initialiser to where the handler is registered, or NULL */
} Gone;

/* Whether a local static is built before the handler is registered, and so outlives it. */
static Order built_first(Engine *engine, const ExitHandler *handler, const ExitHandler *used)
{
    if (!handler->registrar || handler_is_registered_at_load(used) || handler->phase == PHASE_UNLOAD ||
        (handler->phase == PHASE_THREAD_LOCAL) != (used->phase == PHASE_THREAD_LOCAL))
        return ORDER_NEVER;
    return already_ran(engine, (Moment){used->registrar, function_site(used->registrar, used->site)},
                       (Moment){handler->registrar, function_site(handler->registrar, handler->site)});
}

/* For a static that is built at load time, and a handler that is registered then. */
static Gone why_built_later(LoadOrder *order, const Function *start, const ExitHandler *used,
                            const Trace *path)
{
    static const char *const reasons[] = {
        [LATE_IF_ARCHIVE] = "is in another target, and may be destroyed first",
        [LATE_IN_DEPENDANT] = "is in a target that links this library, and so is destroyed first",
        [LATE_BY_PRIORITY] = "is built later by its priority, and so destroyed first",
        [LATE_AFTER_CONSTRUCTORS] =
            "is built after its file's constructor functions run, and so destroyed first",
        [LATE_IN_FILE] = "is defined later, and so destroyed first",
        [LATE_IN_TEMPLATE] = "may be destroyed first, since a template's static members have no set order",
        [LATE_IN_OTHER_UNIT] = "is in another file, and may be destroyed first"};
    Lateness lateness = static_lateness(order, start, used->registrar, path);
    return (Gone){.why = reasons[lateness], .evidence = lateness_evidence(lateness)};
}

/* For a handler that ordinary code registers. That is in time, unless an initialiser calls it. */
static Gone why_registered_early(Engine *engine, LoadOrder *order, const ExitHandler *handler,
                                 const ExitHandler *used, const Trace *path)
{
    Gone worst = {0};
    Function *earliest = NULL;
    FOR_EACH (Function, start, starts_that_register(order, handler)) {
        if ((worst.why && !(worst.evidence & EVIDENCE_LINKAGE)) ||
            !engine_same_program(engine, start->programs, used->registrar->programs))
            continue;
        Gone gone =
            start == used->registrar
                ? (Gone){.why =
                             "is not yet complete when the handler is registered, and so is destroyed first"}
                : why_built_later(order, start, used, path);
        worst = gone.why ? gone : worst;
        earliest = gone.why ? start : earliest;
    }
    if (worst.evidence & EVIDENCE_LOAD_ORDER)
        worst.why = "may be built after an initialiser registers the handler, and so destroyed first";
    worst.registration = earliest ? path_to_registration(order, earliest, handler) : NULL;
    return worst;
}

static Gone why_destroyed(Engine *engine, LoadOrder *order, const ExitHandler *handler,
                          const ExitHandler *used, const Trace *path)
{
    bool is_built_at_load = used->phase == PHASE_STATIC && handler_is_registered_at_load(used);
    if (handler == used || handler->phase == PHASE_QUICK_EXIT)
        return (Gone){0};
    if ((handler->phase == PHASE_THREAD_LOCAL) != (used->phase == PHASE_THREAD_LOCAL))
        return (Gone){.why = used->phase == PHASE_THREAD_LOCAL ? "is destroyed first, like every thread_local"
                                                               : NULL};
    if (handler->phase == PHASE_UNLOAD)
        return (Gone){.why = "is destroyed first, since destructor functions run after all statics",
                      .evidence = is_built_at_load &&
                                          finaliser_comes_first(order, handler->code, used->registrar, path)
                                      ? EVIDENCE_LINKAGE
                                      : 0};
    if (!handler->registrar)
        return (Gone){0};
    if (!handler_is_registered_at_load(used))
        return (Gone){.why = "is destroyed first if its first use comes later"};
    if (handler_is_registered_at_load(handler))
        return why_built_later(order, handler->registrar, used, path);
    return is_built_at_load ? why_registered_early(engine, order, handler, used, path) : (Gone){0};
}

/* Whether it is a variable by which the destructor says that it has run. */
static bool is_set_by(const Sym *flag, const void *data)
{
    const Function *destructor = data;
    for (guint site = 0; site < destructor->body.op_count; site++) {
        const Op *op = function_site(destructor, site);
        if (op->kind == OP_STORE && value_sym(destructor, op->target) == flag &&
            destructor->body.values[op->value].kind == VALUE_CONSTANT)
            return true;
    }
    return false;
}

static void tell(Engine *engine, Finding *finding, const ExitHandler *handler, const ExitHandler *used,
                 const Gone *gone, const Trace *path)
{
    g_autofree char *name = story_handler_name(handler);
    finding->subject = g_strdup(used->object->symbol.name);
    finding->subject_at = story_declaration(engine, used->object);
    finding_say(finding,
                "use the object before the handler is registered or its owner is built, or never destroy it",
                "%s uses '%s' at exit, which %s", name, finding->subject, gone->why);
    if (gone->registration)
        story_add_calls(finding, finding_add_part(finding, "at load", 0), gone->registration,
                        handler->object ? "builds the static, and registers its destructor"
                                        : "registers the handler");
    story_add_handler(finding_add_part(finding, "first", 0), used);
    StoryPart *part = finding_add_part(finding, "then", 0);
    g_autofree char *last = g_strdup_printf("uses '%s'", finding->subject);
    story_add_handler(part, handler);
    story_add_calls(finding, part, path, last);
    if (handler->phase == PHASE_UNLOAD && used->phase == PHASE_STATIC && !handler->code->body.priority &&
        handler_is_registered_at_load(used) && function_is_library(handler->code))
        story_assume(finding,
                     g_strdup("the library is linked statically, or loaded with dlopen and left open"));
}

static Look look_at_use(Reporter *reporter, const char *cause, const ExitHandler *handler,
                        const ExitHandler *used, Gone *gone, const Trace *path)
{
    Order built = built_first(reporter->engine, handler, used);
    if (built == ORDER_ALWAYS)
        return look_refuted("the object is built before the handler is registered");
    Claim claim = claim_of_path(path);
    claim.is_use = true;
    claim.handler = handler;
    claim.evidence = gone->evidence |
                     (path_tests_static(path, is_set_by, used->code) ? EVIDENCE_ALLOWED_FOR : 0) |
                     (built == ORDER_LIKELY ? EVIDENCE_RAN_BEFORE : 0);
    Look look = look_at(reporter, cause, claim);
    if (look.trigger.kind == TRIGGER_FIRST_USE && look.trigger.function == used->registrar)
        look.evidence |= EVIDENCE_ALLOWED_FOR; /* that first call builds the object too */
    if (gone->registration && !look.is_refuted) {
        Look early = look_at(reporter, cause, claim_of_path(gone->registration));
        early.evidence &= ~(Evidence)EVIDENCE_FIRST_USE; /* whichever call is the first, it is at load time */
        gone->registration = early.effect.path;
        look_add(&look, &early);
    }
    return look;
}

/* All the late uses of one object are one finding. */
static void check_use(Reporter *reporter, LoadOrder *order, const ExitHandler *handler, const Reach *reach,
                      Function *user, guint site)
{
    Engine *engine = reporter->engine;
    Sym *variable = op_static_used(user, function_site(user, site));
    const ExitHandler *used = variable ? engine_destroyer(engine, variable) : NULL;
    if (!used || used->code == handler->code ||
        !engine_same_program(engine, used->registrar->programs, handler->bound->programs))
        return;
    const Trace *path = reach_path(engine, reach, user, site);
    Gone gone = why_destroyed(engine, order, handler, used, path);
    if (!gone.why || !trace_first_in_project(path))
        return;
    g_autofree char *cause =
        gone.evidence & EVIDENCE_LINKAGE
            ? linkage_cause(order, used->registrar)
            : cause_at(used->registrar, function_site(used->registrar, used->site), variable->symbol.name);
    Look look = look_at_use(reporter, cause, handler, used, &gone, path);
    const Trace *at = trace_first_in_project(look.is_refuted ? path : look.effect.path);
    Finding *finding = report(reporter, cause, &look, trace_cost(path), at->function, at->op);
    if (finding)
        tell(engine, finding, handler, used, &gone, look.effect.path);
}

void teardown_order(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    g_autoptr(Sieve) sieve = sieve_new(engine, site_uses_destroyed);
    g_autoptr(LoadOrder) order = load_order_new(engine);
    for (guint i = 0; i < engine->handlers->len; i++) {
        const ExitHandler *handler = engine->handlers->pdata[i];
        const Reach *reach = sieve_reach(sieve, handler->code);
        for (guint k = 0; k < reach->functions->len; k++) {
            Function *user = reach->functions->pdata[k];
            for (guint site = 0; site < user->body.op_count; site++)
                check_use(reporter, order, handler, reach, user, site);
        }
    }
}

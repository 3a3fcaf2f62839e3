#include "rules/engine/graph/graph.h"
#include "rules/engine/loading/load_order.h"
#include "rules/engine/loading/static_uses.h"
#include "rules/engine/program/link.h"
#include "rules/engine/program/writes.h"
#include "rules/rules.h"

/* A use, by what runs at load time, of a static that may not be built yet. */
typedef struct {
    const Function *start, *user, *builder;
    const StaticUse *use;
    Lateness lateness;
} EarlyUse;

#define ON_FIRST_USE "make it a local static of a function that returns it, so that it is built on first use"

static const struct {
    const char *cause, *help;
} wordings[] = {
    [LATE_IF_ARCHIVE] = {"is in another target, and may not be built yet", ON_FIRST_USE},
    [LATE_IN_DEPENDANT] = {"is in a target that links this library, and so is built later", ON_FIRST_USE},
    [LATE_BY_PRIORITY] = {"is built later by its priority",
                          "give it a lower init_priority, or " ON_FIRST_USE},
    [LATE_AFTER_CONSTRUCTORS] =
        {"is not built yet, since a file's constructor functions run before its initialisers",
         "give it an init_priority, or " ON_FIRST_USE},
    [LATE_IN_FILE] = {"is defined later, and so not built yet", "define it earlier, or " ON_FIRST_USE},
    [LATE_IN_TEMPLATE] = {"may not be built yet, since a template's static members are built in no set order",
                          ON_FIRST_USE},
    [LATE_IN_OTHER_UNIT] = {"is built by another file, and may not be built yet", ON_FIRST_USE},
};

/* The initialiser that the program of `start` has for the static, if code runs it; or NULL. */
static const Function *builder_of(Engine *engine, const Function *start, const Function *user,
                                  const Sym *variable)
{
    const Function *builder = link_function(engine->codebase, function_is_library(user) ? start : user,
                                            sym_initialiser(engine->codebase, variable));
    while (builder->kind == FUNCTION_CHOICE)
        builder = builder->targets[0];
    bool is_code = builder->kind == FUNCTION_BODY && (builder->body.flags & BODY_DYNAMIC);
    return is_code && engine_same_program(engine, builder->programs, start->programs) ? builder : NULL;
}

/* A pointer that is still null, or a flag that the static's constructor sets. */
static bool tells_if_built(const Sym *tested, const void *data)
{
    const Function *builder = data;
    if (tested == builder->sym->owner)
        return tested->symbol.flags & SYMBOL_POINTER;
    return writes_include(builder->writes, tested);
}

static void tell(Engine *engine, Finding *finding, const EarlyUse *early, const Trace *path)
{
    const Sym *variable = early->use->variable;
    g_autofree char *name = story_name(early->start);
    bool is_constructor = early->start->body.flags & BODY_AT_LOAD;
    finding->subject = g_strdup(variable->symbol.name);
    finding->subject_at = story_declaration(engine, variable);
    finding_say(finding, wordings[early->lateness].help, "%s%s uses '%s', which %s",
                is_constructor ? "the constructor function " : "", name, finding->subject,
                wordings[early->lateness].cause);
    StoryPart *part = finding_add_part(finding, "first", 0);
    if (is_constructor)
        story_add_step(part->steps, early->start, NULL,
                       g_strdup_printf("%s runs at load, as it has the constructor attribute", name));
    story_add_calls(finding, part, path, NULL);
    if (trace_end(path)->function == early->user)
        g_ptr_array_set_size(part->steps, (int)part->steps->len - 1);
    story_add_step(part->steps, early->user, &(Op){.place = early->use->place},
                   g_strdup_printf("uses '%s', which is still all zeros", finding->subject));
    story_add_step(finding_add_part(finding, "then", 0)->steps, early->builder, NULL,
                   g_strdup_printf("'%s' is built", finding->subject));
}

static Look look_at_use(Reporter *reporter, const char *cause, const EarlyUse *early, const Trace *path)
{
    const StaticUse *use = early->use;
    traits_compute(reporter->engine->codebase, (Function *)early->builder);
    const Trace own = {.function = (Function *)early->user};
    bool is_allowed_for = path_tests_static(path, tells_if_built, early->builder) ||
                          path_tests_static(&own, tells_if_built, early->builder);
    Claim claim = claim_of_path(path);
    claim.is_use = true;
    claim.evidence = lateness_evidence(early->lateness) | (use->is_guess ? EVIDENCE_UNSEEN_USE : 0) |
                     (is_allowed_for ? EVIDENCE_ALLOWED_FOR : 0);
    Look look = look_at(reporter, cause, claim);
    const Spark *trigger = &look.trigger;
    if (!look.is_refuted && trigger->function == early->user && trigger->place.line == use->place.line &&
        trigger->place.column == use->place.column)
        look.trigger.text = "whenever this test is reached"; /* the test is itself the use */
    return look;
}

/* All the early uses of one static are one finding. */
static void check_use(Reporter *reporter, LoadOrder *order, const Reach *reach, Function *user,
                      const StaticUse *use)
{
    Engine *engine = reporter->engine;
    Function *start = reach->functions->pdata[0];
    EarlyUse early = {start, user, builder_of(engine, start, user, use->variable), use, LATE_NEVER};
    if (!early.builder || !initialiser_changes_static(engine, early.builder))
        return;
    early.lateness = static_lateness(order, start, early.builder, reach_path(engine, reach, user, use->site));
    if (early.lateness == LATE_NEVER)
        return;
    const Trace *path = path_to_use(engine, reach, user, use);
    g_autofree char *cause = early.lateness == LATE_IF_ARCHIVE
                                 ? linkage_cause(order, early.builder)
                                 : cause_at(early.builder, NULL, use->variable->symbol.name);
    Look look = look_at_use(reporter, cause, &early, path);
    path = look.is_refuted ? path : look.effect.path;
    Finding *finding = report(reporter, cause, &look, trace_cost(path), start, path->op);
    if (finding)
        tell(engine, finding, &early, path);
}

static bool has_dynamic_static(const Engine *engine)
{
    for (guint i = 0; i < engine->initialisers->len; i++)
        if (((const Function *)engine->initialisers->pdata[i])->body.flags & BODY_DYNAMIC)
            return true;
    return false;
}

void init_order(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    if (!has_dynamic_static(engine))
        return;
    g_autoptr(Sieve) sieve = sieve_new(engine, site_has_static_uses);
    g_autoptr(LoadOrder) order = load_order_new(engine);
    for (guint i = 0; i < engine->initialisers->len; i++) {
        const Reach *reach = sieve_reach(sieve, engine->initialisers->pdata[i]);
        for (guint k = 0; k < reach->functions->len; k++)
            FOR_EACH (const StaticUse, use, static_uses(engine, reach->functions->pdata[k]))
                check_use(reporter, order, reach, reach->functions->pdata[k], use);
    }
}

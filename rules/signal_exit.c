#include "rules/rules.h"

/* A lock that the handler takes itself is surer than one that needs an exit handler to be registered. */
enum { EXIT_PENALTY = 256 };

static const char help[] = "set a flag or write to a pipe in the signal handler, and do the work outside it";

/* Sets `effect` to the way that the story is to tell. */
static Finding *start(Reporter *reporter, const Registration *signal, Claim claim, Effect *effect,
                      StoryPart **part)
{
    *effect = claim.effect;
    const Function *function = function_is_project(signal->code) ? signal->code : signal->from;
    const Op *installs = function == signal->code ? NULL : function_site(signal->from, signal->site);
    g_autofree char *cause = cause_at(function, installs, "");
    guint rank = effect_cost(effect) + (effect->kind == EFFECT_EXIT ? EXIT_PENALTY : 0);
    Look look = installs      ? look_always(NULL)
                : claim.place ? look_further(reporter, cause, claim)
                              : look_at(reporter, cause, claim);
    *effect = installs ? *effect : look.effect;
    if (!look.is_refuted && look.trigger.kind == TRIGGER_ALWAYS)
        look.trigger = (Spark){.kind = TRIGGER_OUTSIDE,
                               .text = "when the signal arrives on a thread that holds the lock"};
    Finding *finding = report(reporter, cause, &look, rank, function, installs ? installs : effect->path->op);
    if (finding) {
        *part = finding_add_part(finding, "on a signal", 0);
        story_add_role(*part, signal, "is installed as a signal handler");
        story_assume(finding, g_strdup("the signal arrives on a thread that holds the lock"));
    }
    return finding;
}

static const Trace *place_of(const Trace *path)
{
    return function_is_project(path->function) ? path : NULL;
}

static void check_take(Reporter *reporter, const Registration *signal, Claim claim)
{
    const Effect *take = &claim.effect;
    StoryPart *part;
    Effect told;
    Finding *finding = take_is_recursive(reporter->engine, take) || !engine_takes_lock(reporter->engine, take)
                           ? NULL
                           : start(reporter, signal, claim, &told, &part);
    if (!finding)
        return;
    finding_say(finding, help,
                "the signal handler %s locks '%s', and hangs if the signal interrupts its holder",
                finding->function, finding_about_lock(reporter, finding, take->subject));
    story_add_take(finding, part, told.path, take->subject, "");
}

static void check_locks(Reporter *reporter, const Registration *signal)
{
    const Summary *summary = engine_summary(reporter->engine, signal->code, TRAIT_LOCKS | TRAIT_THREADS);
    FOR_EACH_EFFECT (take, summary, EFFECT_TAKE)
        check_take(reporter, signal, claim_of(take));
}

static bool is_not_recursive(const HandlerTake *entry, void *engine)
{
    return !take_is_recursive(engine, entry->take);
}

static const HandlerTake *first_to_run(Engine *engine, const GPtrArray *takes, Ending ending,
                                       ProgramSet programs)
{
    for (guint i = 0; i < takes->len; i++)
        if (handler_take_runs(engine, takes->pdata[i], ending, programs))
            return takes->pdata[i];
    return NULL;
}

static const Effect *cheapest_exit(Engine *engine, Function *handler, Ending ending)
{
    const Summary *summary = engine_summary(engine, handler, TRAIT_EXITS);
    const Effect *best = NULL;
    FOR_EACH_EFFECT (exit, summary, EFFECT_EXIT)
        if (exit->mode == ending && (!best || effect_cost(exit) < effect_cost(best)))
            best = exit;
    return best;
}

static void check_exit(Reporter *reporter, const Registration *signal, Claim claim, const GPtrArray *takes)
{
    Engine *engine = reporter->engine;
    const HandlerTake *locking =
        first_to_run(engine, takes, (Ending)claim.effect.mode, signal->from->programs);
    StoryPart *part;
    Effect told;
    Finding *finding = locking ? start(reporter, signal, claim, &told, &part) : NULL;
    if (!finding)
        return;
    g_autofree char *name = story_name(signal->code);
    finding_say(finding, help, "the signal handler %s can exit, and an exit handler locks '%s'", name,
                finding_about_lock(reporter, finding, locking->take->subject));
    story_add_event(engine, finding, part, &told);
    StoryPart *at_exit = finding_add_part(finding, "at exit", 0);
    story_add_handler(at_exit, locking->handler);
    story_add_take(finding, at_exit, locking->take->path, locking->take->subject, "");
}

static void check_ending(Reporter *reporter, const Registration *signal, Ending ending,
                         const GPtrArray *takes)
{
    const Effect *exit = cheapest_exit(reporter->engine, signal->code, ending);
    if (exit)
        check_exit(reporter, signal, claim_of(exit), takes);
}

static void check_further(Reporter *reporter, const Registration *signal, const GPtrArray *takes)
{
    Engine *engine = reporter->engine;
    g_autoptr(GArray) locks =
        claims_of_all(engine, signal->code, (Claim){.effect.kind = EFFECT_TAKE}, place_of);
    for (guint i = 0; i < locks->len; i++)
        check_take(reporter, signal, g_array_index(locks, Claim, i));
    g_autoptr(GArray) exits =
        claims_of_all(engine, signal->code, (Claim){.effect.kind = EFFECT_EXIT}, place_of);
    for (guint i = 0; i < exits->len; i++)
        check_exit(reporter, signal, g_array_index(exits, Claim, i), takes);
}

void signal_exit(Reporter *reporter)
{
    const GPtrArray *signals = reporter->engine->roles[ROLE_SIGNAL];
    g_autoptr(GPtrArray) takes = engine_handler_takes(reporter->engine);
    g_autoptr(GPtrArray) plain = handler_takes_that(takes, is_not_recursive, reporter->engine);
    for (guint i = 0; i < signals->len; i++) {
        check_locks(reporter, signals->pdata[i]);
        check_ending(reporter, signals->pdata[i], ENDING_EXIT, plain);
        check_ending(reporter, signals->pdata[i], ENDING_QUICK_EXIT, plain);
        check_further(reporter, signals->pdata[i], plain);
    }
}

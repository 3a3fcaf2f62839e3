#include "rules/engine/loading/leftovers.h"
#include "rules/engine/loading/passing.h"
#include "rules/rules.h"

static const struct {
    const char *what, *remains, *then, *help;
} wording[] = {
    [LEFT_KEY] = {"the destructor of a thread key", "nothing deletes the key", "runs when the thread ends",
                  "delete the key in a destructor function, or link the library with -z nodelete"},
    [LEFT_SIGNAL] =
        {"a signal handler", "nothing restores the old handler", "runs at the next such signal",
         "restore the old handler in a destructor function, or link the library with -z nodelete"},
    [LEFT_THREAD] = {"a running thread", "nothing joins the thread", "goes on running",
                     "stop and join the thread before the unload, or link the library with -z nodelete"},
    [LEFT_CALLBACK] = {"a callback", "nothing takes it back", "is called",
                       "take it back in a destructor function, or link the library with -z nodelete"},
    [LEFT_IN_HOST] = {"a callback", "nothing takes it back", "is called",
                      "take it back in a destructor function, or let the host drop it before dlclose"},
};

/* What the host asks for by a call, a program that links the library asks for with no risk. A key is the
 * library's own affair, and so is what it does at load. One with a destructor function expects to go. */
static Evidence evidence_of_link(Modules *modules, const Leftover *left)
{
    const Function *function = left->path->function;
    const Module *module = module_of(modules, function);
    bool is_asked_for = left->kind != LEFT_KEY && !module->has_destructor && !module->looked_up &&
                        !function_is_run(modules, function, RUN_AT_LOAD);
    return is_asked_for && function_is_run(modules, function, RUN_BY_PROGRAM) ? EVIDENCE_LINKED_IN : 0;
}

/* A host is taken to call the function that cleans up. It has no reason to for what the library has set up
 * by itself at load, but for a thread, which no finaliser can safely join. One in sight may not know it. */
static Evidence evidence_of_shutdown(Engine *engine, Modules *modules, const Leftover *left)
{
    const Function *function = left->path->function;
    if (!left->undone ||
        (left->kind != LEFT_THREAD && function_runs_at_load(path_from_entry(engine, left->path)->function)))
        return 0;
    const Function *shutdown = path_from_entry(engine, left->undone)->function;
    bool is_unknown = function_is_exported(shutdown) && !shutdown->callers && !shutdown->node;
    return is_unknown && !module_unload_evidence(modules, function) ? EVIDENCE_UNLOADED
                                                                    : EVIDENCE_NO_SHUTDOWN;
}

static char *role_text(const Leftover *left)
{
    const Function *keeper = trace_end(left->path)->callee;
    if (left->key)
        return g_strdup_printf("the destructor of the thread key '%s'", left->key->symbol.name);
    if (left->kind < LEFT_CALLBACK)
        return g_strdup(wording[left->kind].what);
    g_autofree char *name = story_name(keeper);
    return g_strdup_printf("a callback that %s keeps", name);
}

static void tell_unload(Finding *finding, const Trace *closes, const Trace *undone)
{
    StoryPart *part = closes || undone ? finding_add_part(finding, "at unload", 0) : NULL;
    if (closes)
        story_add_calls(finding, part, closes, "unloads the library");
    if (undone)
        story_add_calls(finding, part, undone, "would take it back, but no finaliser comes here");
}

static void tell(Finding *finding, Modules *modules, const Leftover *left, const Trace *path)
{
    g_autofree char *role = role_text(left);
    const char *name = finding->subject = story_name(left->code);
    finding->subject_at = story_location(left->code, NULL);
    finding_say(finding, wording[left->kind].help, "unloading the library leaves %s behind as %s: %s", name,
                role, left->undone ? "no finaliser takes it back" : wording[left->kind].remains);
    g_autofree char *gives = left->kind == LEFT_THREAD ? g_strdup_printf("starts a thread on %s", name)
                                                       : g_strdup_printf("makes %s %s", name, role);
    story_add_calls(finding, finding_add_part(finding, "loaded", 0), path, gives);
    bool has_user = left->kind == LEFT_KEY && left->use;
    if (has_user)
        story_add_calls(finding, finding_add_part(finding, "in use", 1), left->use,
                        "keeps a value under the key");
    tell_unload(finding, module_unloaded_at(modules, left->path->function), left->undone);
    StoryPart *part = finding_add_part(finding, "after dlclose", has_user || left->kind == LEFT_THREAD);
    if (left->kind == LEFT_IN_HOST)
        story_add_calls(finding, part, left->use, "calls what it has kept");
    story_add_step(part->steps, left->code, NULL,
                   g_strdup_printf("%s %s, but its code is gone", name, wording[left->kind].then));
    if (left->kind == LEFT_KEY)
        story_assume(finding, g_strdup("a thread that has used the library ends after the unload"));
}

static void check(Reporter *reporter, Modules *modules, const Leftover *left)
{
    const Trace *at = left->path;
    g_autofree char *cause = cause_at(left->code, NULL, left->key ? left->key->symbol.name : "");
    Claim claim = claim_of_path(path_from_entry(reporter->engine, at));
    claim.evidence = left->evidence | module_unload_evidence(modules, at->function) |
                     evidence_of_link(modules, left) | evidence_of_shutdown(reporter->engine, modules, left);
    Look look = look_at(reporter, cause, claim);
    /* What matters here is that one-time set-up has run at all, and not when. */
    look.evidence &= ~(Evidence)(EVIDENCE_FIRST_USE | EVIDENCE_RAN_BEFORE);
    Finding *finding = report(reporter, cause, &look, trace_cost(claim.effect.path), at->function, at->op);
    if (finding)
        tell(finding, modules, left, look.effect.path);
}

void unload_dangling(Reporter *reporter)
{
    g_autoptr(Modules) modules = modules_new(reporter->engine);
    g_autoptr(GArray) leftovers = leftovers_find(reporter->engine, modules);
    leftovers_add_in_host(reporter->engine, modules, leftovers);
    for (guint i = 0; i < leftovers->len; i++)
        check(reporter, modules, &g_array_index(leftovers, Leftover, i));
}

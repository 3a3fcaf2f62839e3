#include "rules/engine/threads/stalls.h"
#include "rules/engine/threads/starts.h"
#include "rules/rules.h"

typedef struct {
    Reporter *reporter;
    GHashTable *hanging; /* see engine_hanging_exits; NULL until it is needed */
    GHashTable *owing;   /* a set of the Ops of exits that have a finding of STALL_OWED */
} Check;

/* What the second look made of each part of a stall. */
typedef struct {
    Look whole;
    Effect exit;
    const Trace *stuck, *other;
} Story;

static Claim claim_of_handler(const Stall *stall)
{
    Claim stuck = stall->event ? claim_of(stall->event) : claim_of_path(stall->stuck);
    stuck.handler = stall->handler;
    stuck.evidence = stall->evidence;
    stuck.place = stall->event ? NULL : step_naming(stall->stuck, stall->subject);
    return stuck;
}

/* A call of exit is followed into the handler. A return from main is only shown to be reached. */
static void look_at_exit(Reporter *reporter, const char *cause, const Stall *stall, Story *story)
{
    bool is_return = function_is_main(stall->exit->subject->function);
    Claim stuck = claim_of_handler(stall);
    Claim exit = is_return ? claim_of_path(stall->exit->path) : claim_of(stall->exit);
    exit.then = stall->stuck && !is_return ? &stuck : NULL;
    exit.place = is_return ? NULL : stall->exit->path;
    exit.evidence = stall->evidence;
    story->whole = look_at(reporter, cause, exit);
    story->exit = is_return ? *stall->exit : story->whole.effect;
    story->stuck = exit.then ? story->whole.then.path : NULL;
}

static Story look_at_stall(Reporter *reporter, const char *cause, const Stall *stall)
{
    Story story = {.other = stall->kind == STALL_LOCK ? stall->hazard.path : stall->other.path};
    story.whole = look_always("on every exit while the other thread is blocked");
    story.whole.evidence = stall->evidence;
    if (stall->exit)
        look_at_exit(reporter, cause, stall, &story);
    if (stall->stuck && !story.stuck) {
        Look in_handler = look_at(reporter, cause, claim_of_handler(stall));
        look_add(&story.whole, &in_handler);
        story.stuck = in_handler.effect.path;
    }
    if (stall->kind == STALL_OWED || story.whole.is_refuted)
        return story;
    Claim blocked = claim_of_path(story.other);
    blocked.effect.held = stall->hazard.held;
    blocked.place = step_naming(story.other, stall->awaited);
    blocked.evidence = story.whole.evidence;
    Look look = look_at(reporter, cause, blocked);
    look_add(&story.whole, &look);
    story.other = look.effect.path;
    return story;
}

/* What a lambda captures is declared nowhere, and has the name of its local. */
static const char *name_subject(Reporter *reporter, Finding *finding, const Term *subject)
{
    const Sym *sym = lock_sym(subject);
    if (sym && sym->symbol.kind == SYMBOL_FIELD && !sym->symbol.file && term_is_content(subject))
        return finding->subject = g_strdup(sym_short_name(sym));
    return finding_about_lock(reporter, finding, subject);
}

static void say(Reporter *reporter, Finding *finding, const Stall *stall, const char *call)
{
    g_autofree char *thread = story_name(stall->other.code);
    const char *subject = stall->subject ? name_subject(reporter, finding, stall->subject) : NULL;
    if (stall->kind == STALL_OWED)
        finding_say(finding, "leave by _exit, give the wait a time limit, or skip it on that thread",
                    "an exit handler waits on '%s' for %s, which can itself exit before it has finished",
                    subject, thread);
    else if (stall->kind == STALL_LOCK)
        finding_say(finding, "unlock before the blocking call, or try-lock in the handler",
                    "an exit handler locks '%s', which another thread can hold while it blocks in %s",
                    subject, call);
    else if (stall->kind == STALL_JOIN)
        finding_say(finding, "wake or interrupt the thread before the join",
                    "an exit handler joins the thread that runs %s, which blocks in %s, and does not wake it",
                    thread, call);
    else
        finding_say(finding, "wake and join the thread first, or never destroy the condition variable",
                    "exit destroys the condition variable '%s' while %s waits on it, which blocks forever",
                    subject, thread);
}

static StoryPart *add_runner(Engine *engine, Finding *finding, const char *title, guint thread,
                             const Runner *runner)
{
    StoryPart *part = finding_add_part(finding, title, thread);
    g_autofree char *name = story_name(runner->code);
    g_autoptr(GArray) starts = runner->kind == RUNNER_THREAD ? thread_starts(engine, runner->code) : NULL;
    if (runner->start)
        story_add_role(part, starts && starts->len ? &g_array_index(starts, Registration, 0) : runner->start,
                       starts ? "starts on a new thread" : "handles a signal");
    else if (runner->kind == RUNNER_EXPORTED)
        story_add_step(part->steps, runner->code, NULL,
                       g_strdup_printf("a thread of the application calls %s", name));
    return part;
}

static void tell_blocked(Engine *engine, Finding *finding, const Stall *stall, const Story *story,
                         const char *call)
{
    StoryPart *part = add_runner(engine, finding, "thread", 1, &stall->other);
    if (stall->kind == STALL_LOCK) {
        story_add_calls(finding, part, stall->approach, NULL);
        story_add_hold(finding, part, &stall->hazard);
    }
    g_autofree char *last =
        g_strdup_printf("blocks in %s%s", call, stall->kind == STALL_LOCK ? ", with the lock held" : "");
    story_add_calls(finding, part, story->other, last);
}

static void tell_handler(Finding *finding, const Stall *stall, const Story *story)
{
    StoryPart *part = finding_add_part(finding, "at exit", 0);
    story_add_handler(part, stall->handler);
    if (stall->kind == STALL_LOCK) {
        story_add_take(finding, part, story->stuck, stall->subject, " and waits forever");
        return;
    }
    g_autofree char *last =
        stall->kind == STALL_JOIN ? g_strdup("joins the thread, and waits forever")
        : stall->kind == STALL_OWED
            ? g_strdup_printf("waits on '%s' forever", finding->subject)
            : g_strdup_printf("destroys '%s', and waits forever for its waiter", finding->subject);
    story_add_calls(finding, part, story->stuck, last);
    Step *end = part->steps->pdata[part->steps->len - 1];
    if (end->kind == STEP_OTHER)
        story_mark(end, STEP_WAIT, NULL, NULL);
}

static void tell(Reporter *reporter, Finding *finding, const Stall *stall, const Story *story)
{
    const Function *callee = trace_end(story->other)->callee;
    g_autofree char *call = callee ? story_name(callee) : NULL;
    say(reporter, finding, stall, call);
    if (stall->kind != STALL_OWED)
        tell_blocked(reporter->engine, finding, stall, story, call);
    if (stall->exit)
        story_add_event(reporter->engine, finding,
                        add_runner(reporter->engine, finding, "exiting", 0, &stall->exiting), &story->exit);
    tell_handler(finding, stall, story);
    if (stall->kind == STALL_OWED) {
        const Trace *end = step_naming(story->other, stall->subject);
        story_add_step(finding_add_part(finding, "never reached", 0)->steps, end->function, end->op,
                       g_strdup("the exiting thread would have ended the wait here"));
    }
    if (story->whole.evidence & EVIDENCE_BY_TYPE)
        story_assume(finding, g_strdup("both paths mean the same object: it is matched by class and field"));
}

/* An exit hangs only once. */
static bool hangs_otherwise(Check *check, const Stall *stall)
{
    const Effect *exit = stall->exit;
    if (stall->kind != STALL_OWED && g_hash_table_contains(check->owing, trace_end(exit->path)->op))
        return true;
    check->hanging = check->hanging ? check->hanging : engine_hanging_exits(check->reporter->engine);
    return exit_hangs_at(check->hanging, exit);
}

static void check_stall(const Stall *stall, void *data)
{
    Reporter *reporter = ((Check *)data)->reporter;
    const ExitHandler *handler = stall->handler;
    if (stall->exit && hangs_otherwise(data, stall))
        return;
    const Trace *at = step_naming(stall->stuck, stall->subject);
    const Function *function = at ? at->function : handler->registrar;
    if (!function)
        return;
    const Op *op = at ? at->op : function_site(function, handler->site);
    const Sym *sym = stall->subject ? subject_sym(stall->subject) : NULL;
    g_autofree char *name = sym ? g_strdup(sym->symbol.name) : story_name(stall->other.code);
    g_autofree char *cause = cause_at(function, op, name);
    Story story = look_at_stall(reporter, cause, stall);
    guint rank = trace_cost(stall->other.path) + (stall->exit ? effect_cost(stall->exit) : 0);
    Finding *finding = report(reporter, cause, &story.whole, rank, function, op);
    if (stall->exit && stall->kind == STALL_OWED && finding && finding->verdict != VERDICT_UNPROVEN)
        g_hash_table_add(((Check *)data)->owing, (void *)trace_end(stall->exit->path)->op);
    if (finding)
        tell(reporter, finding, stall, &story);
}

void exit_wait(Reporter *reporter)
{
    g_autoptr(GHashTable) owing = g_hash_table_new(NULL, NULL);
    Check check = {reporter, NULL, owing};
    engine_each_stall(reporter->engine, check_stall, &check);
    g_clear_pointer(&check.hanging, g_hash_table_unref);
}

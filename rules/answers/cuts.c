/* Where a path of the call graph is cut. A summary only lacks such a path, so it is replayed to see why. */
#include "rules/answers/inquiry.h"
#include "rules/engine/program/control_flow.h"

/* docs/limits.md states the first two. */
enum { MAX_REASONS = 12, MAX_REPLAYS = 200, REPLAY_STEPS = 12000, CALLERS_DEEP = 4 };

bool inquiry_has_room(Inquiry *inquiry)
{
    bool has_room = inquiry->out->reasons->len < MAX_REASONS && inquiry->replays < MAX_REPLAYS;
    inquiry->out->untold += !has_room;
    return has_room;
}

static Location place_of(const Trace *path)
{
    const Trace *at = trace_first_in_project(path);
    return at ? story_location(at->function, at->op) : (Location){0};
}

void inquiry_no_path(Inquiry *inquiry, const char *rule, const Trace *at, char *text)
{
    explanation_add_reason(inquiry->out, (Reason){REASON_NO_PATH, g_strdup(rule), text, .at = place_of(at)});
}

void inquiry_refuted(Inquiry *inquiry, const char *rule, const Trace *at, Location test, char *text)
{
    explanation_add_reason(inquiry->out,
                           (Reason){REASON_REFUTED, g_strdup(rule), text, place_of(at), test, NULL});
}

static const Trace *path_until(Codebase *codebase, const Trace *path, const Trace *end)
{
    Trace step = *path;
    step.evidence = 0;
    step.next = path == end ? NULL : path_until(codebase, path->next, end);
    return trace_keep(codebase, step);
}

/* A replay knows a hold by its lock and by the function that took it. */
static Hold hold_of(Inquiry *inquiry, const HeldSite *held)
{
    const GArray *deeds = sites_deeds(inquiry->desk->sites, held->function);
    guint site = 0;
    for (guint i = 0; i < deeds->len; i++) {
        const Deed *deed = &g_array_index(deeds, Deed, i);
        if ((deed->kind == DEED_TAKE || deed->kind == DEED_TRY) && deed->site < held->site)
            site = deed->site;
    }
    return (Hold){held->lock, trace_from_site(inquiry->desk->engine->codebase, held->function, site, NULL),
                  .mode = held->mode};
}

/* Whether the path runs as far as the step `end`. */
static Look replay(Inquiry *inquiry, const Trace *path, const Trace *end, const HeldSite *held)
{
    Claim claim = claim_of_path(path_until(inquiry->desk->engine->codebase, path, end));
    claim.place = trace_end(claim.effect.path);
    claim.effect.held = held ? hold_of(inquiry, held) : (Hold){0};
    inquiry->replays++;
    return second_look(inquiry->desk->looker, &claim, REPLAY_STEPS, REPLAY_STEPS);
}

/* The only block that leads to this one, or NULL. */
static const Block *only_predecessor(const Body *body, const Block *block)
{
    const Block *found = NULL;
    guint count = 0;
    for (const Block *other = body->blocks; other < body->blocks + body->block_count; other++)
        for (guint edge = 0; edge < block_successor_count(other); edge++)
            if (&body->blocks[other->next[edge]] == block) {
                found = other;
                count++;
            }
    return count == 1 ? found : NULL;
}

/* The place of the nearest test that a step depends on, or else its own. */
static Location guard_of(const Trace *step)
{
    const Body *body = &step->function->body;
    const Block *block = op_block(body, step->op);
    for (guint i = 0; block && i < body->block_count; i++) {
        block = only_predecessor(body, block);
        if (block && block->end == END_BRANCH && block->place.line)
            return story_location(step->function, &(Op){.place = block->place});
    }
    return story_location(step->function, step->op);
}

/* The first of the project's steps that the replay does not come to. `before` is set to the one before it. */
static const Trace *first_unreached(Inquiry *inquiry, const Trace *path, const HeldSite *held,
                                    const Trace **before)
{
    const Trace *step = trace_first_in_project(path);
    const Trace *end = trace_last_in_project(path);
    for (*before = NULL; step != end && !replay(inquiry, path, step, held).is_refuted;
         step = trace_first_in_project(step->next))
        *before = step;
    return step;
}

/* A replay names no test where a catch clause or a clean-up could still lead on, or where a call goes
 * elsewhere. */
static void tell_cut(Inquiry *inquiry, const char *rule, const Trace *path, const Spark *stop,
                     const char *goal)
{
    const Trace *before = NULL;
    const Trace *step = stop->function ? NULL : first_unreached(inquiry, path, NULL, &before);
    g_autofree char *name = step ? story_name(step->function) : NULL;
    g_autofree char *proof = NULL;
    Location test = {0};
    if (!step) {
        test = story_location(stop->function, &(Op){.place = stop->place});
        proof = g_strdup(stop->text);
    } else if (before && (choice_evidence(before->callee) || (before->op->flags & OP_VIRTUAL))) {
        test = story_location(before->function, before->op);
        proof = g_strdup_printf("here this call does not lead there through %s", name);
    } else {
        test = guard_of(step);
        proof = g_strdup_printf("nothing gets past this point to line %u of %s", step->op->place.line, name);
    }
    inquiry_refuted(inquiry, rule, path, test,
                    g_strdup_printf("the way from here to %s cannot run: %s", goal, proof));
}

static void tell_release(Inquiry *inquiry, const char *rule, const Trace *path, const HeldSite *held,
                         const char *goal)
{
    const Trace *before = NULL;
    const Trace *step = first_unreached(inquiry, path, held, &before);
    const GArray *deeds = sites_deeds(inquiry->desk->sites, step->function);
    const Op *release = NULL;
    for (guint i = 0; before && i < deeds->len; i++) {
        const Deed *deed = &g_array_index(deeds, Deed, i);
        const Op *op = function_site(step->function, deed->site);
        release = deed->kind == DEED_RELEASE && op_can_follow(step->function, op, step->op) ? op : release;
    }
    g_autofree char *lock = lock_name(held->lock);
    inquiry_refuted(inquiry, rule, path, release ? story_location(step->function, release) : guard_of(step),
                    g_strdup_printf("'%s' is %s on the way from here to %s", lock,
                                    release ? "released" : "no longer held", goal));
}

bool inquiry_cut(Inquiry *inquiry, const char *rule, const Trace *path, const HeldSite *held,
                 const char *goal)
{
    const Trace *end = trace_last_in_project(path);
    if (!end || path->function->kind != FUNCTION_BODY)
        return false;
    Look look = replay(inquiry, path, end, NULL);
    if (look.is_refuted) {
        tell_cut(inquiry, rule, path, &look.trigger, goal);
        return true;
    }
    look = held ? replay(inquiry, path, end, held) : look;
    if (look.is_refuted && look.trigger.function)
        tell_cut(inquiry, rule, path, &look.trigger, goal);
    else if (look.is_refuted)
        tell_release(inquiry, rule, path, held, goal);
    return look.is_refuted;
}

bool inquiry_cut_above(Inquiry *inquiry, const char *rule, const Trace *path, const char *goal)
{
    Codebase *codebase = inquiry->desk->engine->codebase;
    for (guint depth = 0; depth < CALLERS_DEEP && path->function->callers; depth++) {
        Function *caller = path->function->callers->item;
        path = trace_from_caller(codebase, caller, path);
        if (function_is_project(caller) && inquiry_cut(inquiry, rule, path, NULL, goal))
            return true;
    }
    return false;
}

/* A finding about a lock stands for one place that takes it, whichever way goes on from there. So it matches
 * when the holder took the awaited lock at that place, and the threads wait as its rule says. */
#include "rules/hang/matching.h"

#include "rules/engine/query/lock_identity.h"
#include "rules/engine/threads/waiting.h"
#include "rules/hang/stack/signs.h"

/* A wait, with what is around it. */
typedef struct {
    const Matcher *matcher;
    const Strand *strand;
    const Account *account;
    const Term *lock; /* that it waits for, or NULL */
    guint between;    /* the Signs between its own hold and its wait */
    bool is_exiting;
} Scene;

/* How a rule's finding can account for a scene. */
typedef struct {
    const char *rule;
    bool (*fits)(const Scene *scene, const Finding *finding);
    const char *assumption;
} Pattern;

static bool tells_hold(const Scene *scene, const Finding *finding)
{
    return scene->account->held && step_taking(finding, STEP_HOLD, &scene->account->held->hold);
}

static const StoryPart *last_part(const Finding *finding)
{
    return finding->parts->pdata[finding->parts->len - 1];
}

static bool has_other_threads(const Scene *scene)
{
    return scene->matcher->strands->len > 1;
}

static bool exits_under_own_lock(const Scene *scene, const Finding *finding)
{
    return (scene->between & (SIGN_EXIT | SIGN_FINALISERS)) && tells_hold(scene, finding);
}

/* Without a handler in its story, the finding says nothing of a hang. */
static bool blocks_applications_handler(const Scene *scene, const Finding *finding)
{
    return part_has_step(last_part(finding), STEP_TAKE) && exits_under_own_lock(scene, finding);
}

static bool takes_own_lock(const Scene *scene, const Finding *finding)
{
    return scene->account->is_own && !(scene->between & (SIGN_EXIT | SIGN_SIGNAL)) &&
           tells_hold(scene, finding);
}

static bool interrupts_holder(const Scene *scene, const Finding *finding)
{
    const Strand *strand = scene->strand;
    for (guint i = scene->account->other.piece + 1; scene->account->is_own && i < strand->pieces->len; i++) {
        const Reading *reading =
            i + 1 == strand->pieces->len ? scene->account->reading : strand_reading(strand, i);
        if (reading && function_has_role(reading->hops[0].function, ROLE_SIGNAL) &&
            finding_is_at(finding, reading->hops[0].function, NULL))
            return true;
    }
    return false;
}

static bool has_leaked(const Scene *scene, const Finding *finding)
{
    const Held *held = scene->account->held;
    const Reading *reading = scene->account->reading;
    return tells_hold(scene, finding) &&
           (held->hold.leak ||
            held->hold.taken->op == reading->hops[held->hop < reading->hop_count ? held->hop : 0].op);
}

static bool is_joined_by_holder(const Scene *scene, const Finding *finding)
{
    return tells_hold(scene, finding) && !scene->account->is_own &&
           strand_wait_kind(scene->account->other.strand) == WAIT_JOIN;
}

static bool is_awaited_by_exiting_holder(const Scene *scene, const Finding *finding)
{
    Stance holder = scene->account->other;
    return tells_hold(scene, finding) && !scene->account->is_own &&
           (strand_signs_from(holder.strand, holder.piece + 1) & SIGN_EXIT) &&
           strand_wait_kind(holder.strand);
}

static bool story_has_lock(const Finding *finding, const Term *lock)
{
    for (guint i = 0; i < finding->parts->len; i++) {
        const GPtrArray *steps = ((const StoryPart *)finding->parts->pdata[i])->steps;
        for (guint k = 0; k < steps->len; k++)
            if (((const Step *)steps->pdata[k])->kind == STEP_HOLD &&
                names_lock(((const Step *)steps->pdata[k])->subject, lock))
                return true;
    }
    return false;
}

/* That finding stands for a set of locks, wherever they are taken. */
static bool closes_cycle(const Scene *scene, const Finding *finding)
{
    const Account *account = scene->account;
    for (guint count = 1; account->other.strand && !account->is_own && count <= finding->parts->len;
         count++) {
        bool is_loader = !account->held && account->reading && account->reading->awaited.kind != WAIT_JOIN;
        if (!is_loader && !(account->held && (step_taking(finding, STEP_HOLD, &account->held->hold) ||
                                              story_has_lock(finding, account->held->hold.lock))))
            return false;
        if (account->other.strand == scene->strand)
            return count == finding->parts->len || count == 1;
        account = account->other.strand->account;
    }
    return false;
}

static bool some_thread_is_at(const Scene *scene, const StoryPart *part)
{
    for (guint i = 0; i < scene->matcher->strands->len; i++) {
        const Strand *other = scene->matcher->strands->pdata[i];
        const GPtrArray *readings = strand_last_piece(other)->readings;
        for (guint k = 0; other != scene->strand && k < readings->len; k++)
            if (part_ends_on(part, readings->pdata[k]))
                return true;
    }
    return false;
}

/* A handler that is the system's, such as a condition variable's destructor, has no step of its own. */
static bool stalls_at_exit(const Scene *scene, const Finding *finding)
{
    const Account *account = scene->account;
    if (!scene->is_exiting || account->is_own)
        return false;
    if (account->held)
        return tells_hold(scene, finding) && strand_wait_kind(account->other.strand) != WAIT_LOCK;
    if (account->other.strand && strand_wait_kind(account->other.strand) == WAIT_LOCK)
        return false;
    if (finding_is_on(finding, account->reading))
        return !scene->lock || !has_other_threads(scene);
    const StoryPart *first = finding->parts->pdata[0];
    return !strand_last_piece(scene->strand)->section.stop_count && !scene->lock && first->thread &&
           strand_wait_kind(scene->strand) == WAIT_CONDITION && some_thread_is_at(scene, first);
}

static bool holds_up_loader(const Scene *scene, const Finding *finding)
{
    bool is_awaited = !has_other_threads(scene);
    for (guint i = 0; i < scene->matcher->strands->len; i++)
        is_awaited |= strand_last_piece(scene->matcher->strands->pdata[i])->section.goal == GOAL_LOADER;
    const Reading *reading = scene->account->reading;
    const Step *start = ((const StoryPart *)finding->parts->pdata[0])->steps->pdata[0];
    return is_awaited && !scene->lock && (strand_signs_from(scene->strand, 0) & SIGN_LOADER) && reading &&
           (finding_is_on(finding, reading) || location_is_in(&start->at, reading->hops[0].function));
}

static bool exits_in_child(const Scene *scene, const Finding *finding)
{
    for (guint i = 0; scene->is_exiting && i + 1 < scene->strand->pieces->len; i++) {
        const GPtrArray *readings = strand_piece(scene->strand, i)->readings;
        for (guint k = 0; k < readings->len; k++) {
            const Reading *reading = readings->pdata[k];
            for (const Held *held = reading->holds; held < reading->holds + reading->hold_count; held++)
                if ((held->hold.mode & HOLD_CHILD) && step_taking(finding, STEP_OTHER, &held->hold))
                    return !scene->account->is_own;
        }
    }
    return false;
}

static bool lacks_holder(const Scene *scene)
{
    const Account *best = &g_array_index(scene->strand->accounts, Account, 0);
    return scene->lock && !scene->account->held && (!best->held || best->sameness == SAME_IF_ALIASED);
}

/* An earlier handler has returned with the lock. */
static bool was_kept_by_handler(const Scene *scene, const Finding *finding)
{
    return lacks_holder(scene) && scene->is_exiting &&
           part_has_step(finding->parts->pdata[0], STEP_HANDLER) &&
           part_ends_on(last_part(finding), scene->account->reading);
}

static bool was_left_locked(const Scene *scene, const Finding *finding)
{
    const Sym *sym = lacks_holder(scene) ? lock_sym(scene->lock) : NULL;
    g_autofree char *name = sym ? lock_name(scene->lock) : NULL;
    return sym && (g_strcmp0(finding->subject, name) == 0 || (names_lock(finding->subject, scene->lock) &&
                                                              finding->subject_at.line == sym->symbol.line));
}

static bool joins_unseen_thread(const Scene *scene, const Finding *finding)
{
    const Reading *reading = scene->account->reading;
    for (guint i = 0; !has_other_threads(scene) && reading && reading->awaited.kind == WAIT_JOIN &&
                      i < reading->hold_count;
         i++)
        if (step_taking(finding, STEP_HOLD, &reading->holds[i].hold))
            return finding_is_on(finding, reading);
    return false;
}

/* The handler is in a function with the finding's loop. */
static bool polls_at_exit(const Scene *scene, const Finding *finding)
{
    const Reading *reading = scene->account->reading;
    for (guint i = 0; reading && i < reading->hop_count; i++) {
        const Function *function = reading->hops[i].function;
        for (guint site = 0; site < function_site_count(function); site++)
            if (location_is(&finding->at, function, function_site(function, site)) &&
                site_polls(scene->matcher->engine, (Function *)function, site))
                return true;
    }
    return false;
}

static const Pattern polling = {"exit-wait", polls_at_exit, "it does not get out of its loop"};

#define NO_HOLDER "no frame holds the lock, so it is taken to have been left locked earlier"

/* The first that has a finding counts. */
static const Pattern patterns[] = {
    {"signal-exit", interrupts_holder, NULL},
    {"exit-deadlock", exits_under_own_lock, NULL},
    {"self-deadlock", takes_own_lock, NULL},
    {"lock-leak", has_leaked, NULL},
    {"exit-under-lock", blocks_applications_handler, NULL},
    {"fork-exit", exits_in_child, NULL},
    {"join-deadlock", is_joined_by_holder, NULL},
    {"lock-order", closes_cycle, NULL},
    {"exit-wait", stalls_at_exit, NULL},
    {"exit-under-lock", is_awaited_by_exiting_holder, NULL},
    {"loader-deadlock", holds_up_loader, NULL},
    {"exit-deadlock", was_kept_by_handler, NO_HOLDER},
    {"lock-leak", was_left_locked, NO_HOLDER},
    {"join-deadlock", joins_unseen_thread,
     "the joined thread, which the backtrace lacks, waits for the lock"},
};

/* One call can take several locks, and one lock can be in several cycles. */
static guint likeness(const Scene *scene, const Finding *finding)
{
    const Account *account = scene->account;
    guint steps = steps_on(finding, account->reading) + steps_on(finding, account->other.reading);
    return 1 + steps + (scene->lock && names_lock(finding->subject, scene->lock) ? G_MAXUINT16 : 0);
}

void matcher_add(Matcher *matcher, const Finding *finding, Strand *strand, const char *assumption)
{
    for (guint i = 0; i < matcher->matches->len; i++)
        if (g_array_index(matcher->matches, Matched, i).finding == finding)
            return;
    g_array_append_vals(matcher->matches, &(Matched){finding, strand, assumption}, 1);
}

/* With no holder to go by, any that fits will do as well as another. */
static bool match_pattern(Matcher *matcher, Strand *strand, const Scene *scene, const Pattern *pattern)
{
    const Finding *best = NULL;
    guint most = 0;
    for (guint i = 0; i < matcher->findings->len; i++) {
        const Finding *finding = matcher->findings->pdata[i];
        if (!finding_is_of(finding, pattern->rule) || !finding->parts->len || !pattern->fits(scene, finding))
            continue;
        if (pattern->assumption)
            matcher_add(matcher, finding, strand, pattern->assumption);
        best = likeness(scene, finding) > most ? finding : best;
        most = MAX(most, likeness(scene, finding));
    }
    if (best)
        matcher_add(matcher, best, strand, pattern->assumption);
    return best;
}

static bool match_account(Matcher *matcher, Strand *strand, const Account *account)
{
    const Reading *reading = account->reading;
    Scene scene = {matcher,
                   strand,
                   account,
                   reading && reading->awaited.kind == WAIT_LOCK ? reading->awaited.subject : NULL,
                   account->is_own ? strand_signs_from(strand, account->other.piece + 1) : 0,
                   strand_signs_from(strand, 0) & SIGN_EXIT};
    for (gsize i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (match_pattern(matcher, strand, &scene, &patterns[i]))
            return true;
    return false;
}

/* If it is certain who holds the lock, no other account can be right. */
static bool is_certain(const Account *account)
{
    return account->held && account->sameness == SAME_SURELY &&
           piece_surely_holds(strand_piece(account->other.strand, account->other.piece), account->held) &&
           !account->reading->missing;
}

/* The last account stands for every reading that has no holder. */
static bool match_readings(Matcher *matcher, Strand *strand, Account *account)
{
    const GPtrArray *readings = strand_last_piece(strand)->readings;
    const Reading *first = account->reading;
    bool is_found = match_account(matcher, strand, account);
    for (guint i = 0; !is_found && !account->other.strand && i < readings->len; i++) {
        account->reading = readings->pdata[i];
        is_found = account->reading->awaited.kind && match_account(matcher, strand, account);
    }
    account->reading = is_found ? account->reading : first;
    return is_found;
}

static void match_wait(Matcher *matcher, Strand *strand)
{
    guint limit = is_certain(strand->account) ? strand->account->cost : G_MAXUINT;
    bool is_found = false;
    for (guint i = 0; i < strand->accounts->len; i++) {
        Account *account = &g_array_index(strand->accounts, Account, i);
        if (account->cost > limit || !match_readings(matcher, strand, account) || is_found)
            continue;
        strand->account = account;
        strand->cited[strand->pieces->len - 1] = account->reading;
        limit = account->cost;
        is_found = true;
    }
}

GArray *matches_find(Engine *engine, const GPtrArray *findings, const GPtrArray *strands)
{
    Matcher matcher = {engine, findings, strands, g_array_new(FALSE, FALSE, sizeof(Matched))};
    for (guint i = 0; i < strands->len; i++) {
        Strand *strand = strands->pdata[i];
        match_termination(&matcher, strand);
        if (strand_wait_kind(strand))
            match_wait(&matcher, strand);
        else if (strand_last_piece(strand)->section.goal == GOAL_RUNNING &&
                 (strand_signs_from(strand, 0) & SIGN_EXIT))
            match_pattern(&matcher, strand, &(Scene){&matcher, strand, .account = strand->account}, &polling);
    }
    return matcher.matches;
}

#include "rules/engine/contention/meeting.h"

#include "rules/engine/contention/objects.h"
#include "rules/engine/query/lock_identity.h"
#include "rules/engine/query/order.h"

/* One thread of a cycle. */
typedef struct {
    const Effect *edge;
    Detour detour;
    Route route;
} Side;

/* What keeps two sides apart. */
typedef struct {
    Evidence evidence; /* that it does not; 0 if there is nothing */
    bool is_certain;
    Detour detours[2]; /* what each would have to avoid */
} Barrier;

static const Trace *top_of(const Effect *edge)
{
    return edge->context ? edge->context : edge->path;
}

static Route route_of(Engine *engine, const Effect *edge, const Detour *detour)
{
    if (edge_is_under_loader(engine, edge))
        return (Route){.kind = START_ENTRY, .start = edge->path->function};
    return route_to(engine, top_of(edge)->function, detour);
}

static const List *pushed(Engine *engine, const List *list, const void *item)
{
    List *longer = (List *)list;
    list_push(engine->codebase, &longer, (void *)item);
    return longer;
}

/* The locks that the thread holds by any route. */
static const List *own_locks(Engine *engine, const Effect *edge)
{
    const List *locks = locks_held_along(engine, edge->context, NULL);
    for (guint i = 0; i < edge->when.hold_count; i++)
        if (!(edge->when.holds[i].mode & HOLD_SHARED))
            locks = pushed(engine, locks, edge->when.holds[i].lock);
    return edge->held.mode & HOLD_SHARED ? locks : pushed(engine, locks, edge->held.lock);
}

static const List *all_locks(Engine *engine, const Side *side)
{
    return locks_held_along(engine, side->route.calls, own_locks(engine, side->edge));
}

/* A lock that both hold. One that only shares its field with the other's is no proof. */
static Barrier common_lock(Engine *engine, const List *mine, const List *others)
{
    Barrier barrier = {0};
    FOR_EACH (const Term, lock, mine)
        FOR_EACH (const Term, other, others) {
            bool is_certain = lock == other && lock_is_global(lock);
            if (barrier.is_certain || !(is_certain || lock_match(lock, other)))
                continue;
            Detour detour = is_certain ? (Detour){.locks = pushed(engine, NULL, lock)}
                                       : (Detour){.fields = pushed(engine, NULL, lock_sym(lock))};
            barrier = (Barrier){EVIDENCE_OUTER_LOCK, is_certain, {detour, detour}};
        }
    return barrier;
}

/* A reader keeps out only a writer. */
static const List *with_read_locks(Engine *engine, const Effect *edge, const List *locks)
{
    for (guint i = 0; i < edge->when.hold_count; i++)
        if (edge->when.holds[i].mode & HOLD_SHARED)
            locks = pushed(engine, locks, edge->when.holds[i].lock);
    return locks;
}

static Barrier outer_lock(Engine *engine, const Side *a, const Side *b)
{
    const List *of_a = all_locks(engine, a);
    const List *of_b = all_locks(engine, b);
    Barrier barrier = common_lock(engine, with_read_locks(engine, a->edge, of_a), of_b);
    return barrier.evidence ? barrier : common_lock(engine, of_a, with_read_locks(engine, b->edge, of_b));
}

static Barrier between_starts(Engine *engine, const Side *a, const Side *b, Evidence evidence,
                              bool is_certain)
{
    return (Barrier){
        evidence,
        is_certain,
        {{.starts = pushed(engine, NULL, a->route.start)}, {.starts = pushed(engine, NULL, b->route.start)}}};
}

/* A library's users are not expected to call it while the process exits. */
static Barrier one_thread(Engine *engine, const Side *a, const Side *b)
{
    StartKind first = MIN(a->route.kind, b->route.kind);
    StartKind last = MAX(a->route.kind, b->route.kind);
    Crowd crowd = CROWD_MANY;
    if (a->route.start == b->route.start)
        crowd = route_crowd(engine, &a->route);
    else if (last <= START_HANDLER || (first == START_HANDLER && last == START_ENTRY))
        crowd = CROWD_LIKELY_ONE;
    return between_starts(engine, a, b, crowd == CROWD_MANY ? 0 : EVIDENCE_TWO_THREADS, crowd == CROWD_ONE);
}

static Order ran_on_path(Engine *engine, const Registration *event, const Trace *path)
{
    Moment moment = {event->from, function_site(event->from, event->site)};
    Order order = ORDER_NEVER;
    for (; path; path = path->next)
        if (path->op)
            order = MAX(order, ran_within(engine, moment, (Moment){path->function, path->op}));
    return order;
}

static Order ran_on_side(Engine *engine, const Registration *event, const Side *side)
{
    Order on_route = ran_on_path(engine, event, side->route.calls);
    Order in_context = ran_on_path(engine, event, side->edge->context);
    Order on_path = ran_on_path(engine, event, side->edge->path);
    return MAX(MAX(on_route, in_context), on_path);
}

/* Whether the side has yet to start the other's thread, or has joined it. */
static bool is_outside_life(Engine *engine, const Side *side, const Side *other)
{
    const List *starts = route_registrations(engine, &other->route);
    if (!starts || side->route.start == other->route.start)
        return false;
    FOR_EACH (const Registration, join, registrations_of(engine, ROLE_JOINED, other->route.start))
        if (ran_on_side(engine, join, side) >= ORDER_LIKELY)
            return true;
    FOR_EACH (const Registration, start, starts)
        if (!function_can_reach(engine, side->route.start, start->from) ||
            ran_on_side(engine, start, side) != ORDER_NEVER)
            return false;
    return true;
}

static Barrier barrier_between(Engine *engine, const Side *a, const Side *b)
{
    Barrier lock = outer_lock(engine, a, b);
    Barrier thread = lock.is_certain ? lock : one_thread(engine, a, b);
    if (thread.is_certain || lock.evidence || thread.evidence)
        return thread.is_certain || !lock.evidence ? thread : lock;
    bool are_apart = is_outside_life(engine, a, b) || is_outside_life(engine, b, a);
    return between_starts(engine, a, b, are_apart ? EVIDENCE_THREAD_DONE : 0, false);
}

static const List *joined(Engine *engine, const List *list, const List *more)
{
    return more ? pushed(engine, list, more->item) : list;
}

/* False if the side has the barrier in its own story, or by each route that its detours leave. */
static bool go_round(Engine *engine, Side *side, const Detour *more)
{
    FOR_EACH (const Term, lock, with_read_locks(engine, side->edge, own_locks(engine, side->edge)))
        if (list_contains(more->locks, lock) || list_contains(more->fields, lock_sym(lock)))
            return false;
    Detour detour = {joined(engine, side->detour.locks, more->locks),
                     joined(engine, side->detour.fields, more->fields),
                     joined(engine, side->detour.starts, more->starts)};
    Route route = route_of(engine, side->edge, &detour);
    if (!route.start || list_contains(detour.starts, route.start))
        return false;
    *side = (Side){side->edge, detour, route};
    return true;
}

static bool has_other_route(Engine *engine, const Effect *edge, const Detour *detour)
{
    return go_round(engine, &(Side){.edge = edge}, detour);
}

/* A route from a guessed start is the last resort. */
static bool reroute_either(Engine *engine, Side *a, Side *b, const Barrier *barrier)
{
    Side other_a = *a;
    Side other_b = *b;
    bool moves_b = go_round(engine, &other_b, &barrier->detours[1]);
    bool is_good = moves_b && other_b.route.kind != START_GUESSED;
    if (!is_good && go_round(engine, &other_a, &barrier->detours[0]) && other_a.route.kind != START_GUESSED)
        *a = other_a;
    else if (is_good)
        *b = other_b;
    else
        return false;
    return true;
}

/* Each new route avoids one more thing, so this ends. Returns whether a side took another. */
static bool bring_together(Engine *engine, Side *a, Side *b, Meeting *meeting)
{
    Barrier barrier = barrier_between(engine, a, b);
    if (!barrier.evidence)
        return false;
    if (reroute_either(engine, a, b, &barrier))
        return true;
    meeting->evidence |= barrier.evidence;
    meeting->is_impossible |= barrier.is_certain && !has_other_route(engine, a->edge, &barrier.detours[0]) &&
                              !has_other_route(engine, b->edge, &barrier.detours[1]);
    return false;
}

static bool reroute_any(Engine *engine, Side *sides, guint count, Meeting *meeting)
{
    for (guint i = 0; i < count; i++)
        for (guint j = i + 1; j < count && !meeting->is_impossible; j++)
            if (bring_together(engine, &sides[i], &sides[j], meeting))
                return true;
    return false;
}

/* Such a take does not wait, or is a self-deadlock. */
static bool holds_subject_already(Engine *engine, const Side *side)
{
    const Term *lock = side->edge->subject;
    Detour detour = {.locks = pushed(engine, NULL, lock)};
    return lock_is_global(lock) && list_contains(all_locks(engine, side), lock) &&
           !has_other_route(engine, side->edge, &detour);
}

static bool find_sides(Engine *engine, const Cycle *cycle, Side *sides)
{
    for (guint i = 0; i < cycle->length; i++) {
        const Effect *edge = cycle->edges[i];
        sides[i] = (Side){.edge = edge, .route = route_of(engine, edge, &(Detour){0})};
        if (!sides[i].route.start)
            sides[i].route.start = top_of(edge)->function;
        if (!engine_same_program(engine, engine_programs_of(engine, edge),
                                 engine_programs_of(engine, cycle->edges[0])) ||
            holds_subject_already(engine, &sides[i]))
            return false;
    }
    return true;
}

Meeting meeting_of(Engine *engine, const Cycle *cycle)
{
    Side sides[MAX_CYCLE];
    if (!find_sides(engine, cycle, sides))
        return (Meeting){.is_impossible = true};
    Meeting meeting = {0};
    while (reroute_any(engine, sides, cycle->length, &meeting))
        meeting.evidence = 0;
    meeting.evidence |= EVIDENCE_AT_ONCE | cycle_objects_evidence(cycle);
    for (guint i = 0; i < cycle->length; i++) {
        meeting.routes[i] = sides[i].route;
        meeting.evidence |= sides[i].route.kind == START_GUESSED ? EVIDENCE_TWO_THREADS : 0;
    }
    return meeting;
}

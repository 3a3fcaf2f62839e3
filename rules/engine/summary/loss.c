#include "rules/engine/summary/loss.h"

enum { EFFECTS = LOST_TAKES | LOST_EVENTS, ALL = LOST_WAYS | LOST_HOLDS | EFFECTS };

static const struct {
    guint8 removes;
    bool is_reported;
    const char *text;
} losses[LOSS_COUNT] = {
    /* clang-format off */
    [LOSS_CONTEXTS]      = {0,           true,  "is called in too many contexts, and some are not told apart"},
    [LOSS_STEPS]         = {ALL,         true,  "is too large, and only a part of it was followed"},
    [LOSS_HOLDS]         = {LOST_HOLDS,  true,  "holds too many locks at once, and some are left out"},
    [LOSS_STATES]        = {LOST_HOLDS,  true,  "holds too many combinations of locks, and some are merged"},
    [LOSS_COMBINATIONS]  = {LOST_HOLDS,  false, "has spent its steps, and follows one path for each kind of lock that it holds"},
    [LOSS_TAKES]         = {LOST_TAKES,  true,  "reaches too many locks, and some are left out"},
    [LOSS_EFFECTS]       = {EFFECTS,     true,  "reaches too many exits and exceptions, and some are left out"},
    [LOSS_MERGED_HOLDS]  = {LOST_HOLDS,  false, "merges paths that hold different locks, unless a caller's constants choose one"},
    [LOSS_LOOP]          = {ALL,         false, "has a loop that was left before it settled"},
    [LOSS_LOOP_HOLDS]    = {LOST_HOLDS,  false, "takes one lock of many on each turn of a loop, and those are forgotten"},
    [LOSS_FAR_LOCK]      = {LOST_HOLDS,  false, "forgets a lock that a callee takes or releases on only some ways out"},
    [LOSS_GUARD]         = {LOST_HOLDS,  false, "forgets a lock whose guard goes out of sight"},
    [LOSS_LOCK_NAME]     = {0,           false, "shortens the name of a lock, which a caller then cannot tell for its own"},
    [LOSS_VALUES]        = {0,           false, "is long, and forgets values that could say which object a lock is in"},
    [LOSS_PLACES]        = {0,           false, "has one hazard in too many places, and some are left out"},
    [LOSS_RELEASE_SETS]  = {0,           false, "has an event after too many sets of releases, and some are left out"},
    [LOSS_MERGED_RELEASES] = {LOST_HOLDS, false, "releases its callers' locks in too many ways, and some are merged"},
    [LOSS_GUESSED_ORDER] = {0,           false, "takes a lock under another behind a guessed call, which is no order"},
    [LOSS_WRAPPERS]      = {LOST_WAYS,   false, "calls a table of lock functions, and returns only as the most direct do"},
    [LOSS_ARGUMENTS]     = {0,           false, "passes too many arguments, and the last are unknown to the callee"},
    [LOSS_CYCLE_TAKES]   = {LOST_TAKES,  false, "is in a cycle of calls whose locks did not settle"},
    [LOSS_CYCLE]         = {ALL,         false, "is in a cycle of calls that did not settle"},
    [LOSS_WIDE]          = {0,           false, "makes a call with very many targets, and most of what they do is left out"},
    [LOSS_REACH]         = {0,           false, "makes a call with several targets, whose uses of statics and drivers are left out"},
    [LOSS_ROUTINES]      = {0,           false, "joins a thread that can run any of too many routines"},
    [LOSS_SELF_JOIN]     = {0,           false, "is a thread's routine that was only partly searched for a join of its own thread"},
    [LOSS_FURTHER]       = {0,           false, "has a finding whose further places and exception types were not all checked"},
    [LOSS_LOCK_CYCLES]   = {0,           false, "takes a lock from which the search for cycles was cut short"},
    [LOSS_CALLBACK_OBJECT] = {0,         false, "holds a lock while a callback takes that of an object that may be the same"},
    [LOSS_HANDLES]       = {0,           false, "has too many ways with its threads, and some are not followed to a join"},
    [LOSS_RELEASES]      = {0,           false, "releases too many of its callers' locks, and the others still look held"},
    [LOSS_DEFINITIONS]   = {0,           false, "uses a function that has too many definitions, and some are not followed"},
    [LOSS_BASES]         = {0,           false, "makes an object whose class has too many levels of bases, and the furthest are not searched"},
    [LOSS_PAUSE]         = {0,           false, "has a loop that may poll for ever, but sleeps too far down to be checked as a wait"},
    [LOSS_AWAITED]       = {0,           false, "reaches what a thread waits on through too many copies, so a wait or its end may be missed"},
    [LOSS_HANDLE_ARGUMENTS] = {0,        false, "passes a thread after too many arguments, so its start or its join may be missed"},
    [LOSS_HANDLE_POINTERS] = {0,         false, "passes a thread behind too many pointers, so its join may be missed"},
    [LOSS_WITNESSES]     = {0,           false, "takes two locks of a possible cycle, as too many places do, and this one was not tried"},
    [LOSS_PASSING]       = {0,           false, "passes a value on through too many wrappers, so what an unload leaves behind may be misjudged"},
    /* clang-format on */
};

guint8 loss_removes(Loss loss)
{
    return losses[loss].removes;
}

bool loss_is_reported(Loss loss)
{
    return losses[loss].is_reported;
}

const char *loss_text(Loss loss)
{
    return losses[loss].text;
}

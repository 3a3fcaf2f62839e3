#include "rules/engine/solver/pace.h"

bool pace_has_stopped(const Pace *pace)
{
    return pace && pace->has_stopped;
}

bool pace_go_on(Pace *pace)
{
    if (pace && !pace->has_stopped)
        pace->has_stopped = !pace->may_go_on(pace);
    return !pace_has_stopped(pace);
}

bool pace_reach(Pace *pace, const char *doing, guint done, guint total)
{
    if (pace) {
        pace->doing = doing;
        pace->done = done;
        pace->total = total;
    }
    return pace_go_on(pace);
}

#include "rules/models/aspects.h"

static bool is_about_throwing(ActionKind kind)
{
    return kind == ACTION_THROW || kind == ACTION_NEVER_THROW;
}

static bool is_about_result(ActionKind kind)
{
    return kind == ACTION_RETURN || kind == ACTION_LOOKUP || kind == ACTION_RELIABLE ||
           kind == ACTION_REPORT || kind == ACTION_COMPUTE;
}

static guint count_actions(const Model *model, bool (*test)(ActionKind kind))
{
    guint count = 0;
    for (guint i = 0; i < model->action_count; i++)
        count += test(model->actions[i].kind);
    return count;
}

bool model_speaks_of_throwing(const Model *model)
{
    return count_actions(model, is_about_throwing) > 0;
}

bool model_speaks_of_result(const Model *model)
{
    return count_actions(model, is_about_result) > 0;
}

static Rest rest_beside(const Action *action)
{
    switch (action->kind) {
    case ACTION_LOCK:
    case ACTION_UNLOCK:
    case ACTION_LOCK_ALL:
    case ACTION_GUARD_ALL:
    case ACTION_UNGUARD_ALL:
    case ACTION_KEEP:
    case ACTION_RELEASE_KEPT:
    case ACTION_RELOCK_KEPT:
    case ACTION_SPIN:
    case ACTION_UPDATE:
    case ACTION_ONCE:
    case ACTION_RETAKE:
    case ACTION_TAKE_ONE:
    case ACTION_GIVE_ONE:
        return REST_ENDINGS;
    case ACTION_EXIT:
        return action->always || action->a.kind ? REST_ASIDE : REST_FOLLOWED;
    case ACTION_THROW:
        return action->always ? REST_ASIDE : REST_FOLLOWED;
    case ACTION_NEVER_THROW:
    case ACTION_HANDLER:
    case ACTION_REGISTER:
    case ACTION_ADD_HOOK:
    case ACTION_FORK_HOOK:
    case ACTION_SIGNAL:
    case ACTION_DELETER:
    case ACTION_LOADER:
    case ACTION_DRIVER:
    case ACTION_DEREFERENCE:
    case ACTION_INSPECT:
    case ACTION_TELL_FILLED:
    case ACTION_TELL_EMPTY:
    case ACTION_WAKE:
    case ACTION_GUARD:
        return REST_FOLLOWED;
    default:
        return is_about_result(action->kind) || action_only_records(action->kind) ? REST_FOLLOWED
                                                                                  : REST_ASIDE;
    }
}

void model_leave_rest(Model *model, Arena *arena)
{
    model->is_about_throwing =
        !model->case_count && count_actions(model, is_about_throwing) == model->action_count;
    if (model->is_about_throwing)
        return;
    Model beside = *model;
    beside.rest = REST_FOLLOWED;
    for (guint i = 0; i < model->action_count; i++)
        beside.rest = MAX(beside.rest, rest_beside(&model->actions[i]));
    beside.follow_body = beside.rest != REST_ENDINGS;
    model->with_body = arena_copy(arena, &beside, sizeof beside);
}

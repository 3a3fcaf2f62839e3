#include "analyzer/confirm/fault/steer.h"

enum { MAX_STEPS = 2000 };

struct Steering {
    Gdb *gdb;
    Stacks *stacks;
    Code *code;
    guint thread;
    const Location *test;
    guint64 start;
    guint64 branch;   /* the last instruction, if it was one */
    GPtrArray *stack; /* at that branch */
    guint steps;
    Location turn;
};

Steering *steering_new(Gdb *gdb, Stacks *stacks, Code *code, guint thread, const Location *test)
{
    Steering *steering = g_new(Steering, 1);
    *steering = (Steering){gdb, stacks, code, thread, .test = test};
    return steering;
}

void steering_free(Steering *steering)
{
    code_free(steering->code);
    g_clear_pointer(&steering->stack, g_ptr_array_unref);
    g_free(steering->turn.file);
    g_free(steering);
}

/* Without going round a loop, which comes back to the branch or to where the thread started. */
static bool leads_to_goal(const Steering *steering, guint64 from)
{
    return code_prospect(steering->code, from, steering->start, steering->branch) == FLOW_GOAL;
}

static bool goes_straight_to_goal(const Steering *steering, guint64 from)
{
    Instruction instruction = code_at(steering->code, from);
    while (instruction.flow == FLOW_ON)
        instruction = code_at(steering->code, instruction.next);
    return instruction.flow == FLOW_GOAL;
}

/* Returns where the thread goes on, or 0 if the way is lost. A goal further on may be a later statement's, so
 * one that is a turn away is taken. */
static guint64 correct(Steering *steering, guint64 address)
{
    Instruction branch = code_at(steering->code, steering->branch);
    guint64 other = address == branch.next ? branch.target : branch.next;
    bool may_turn = !steering->test || stack_is_at(steering->stacks, steering->stack, steering->test);
    bool is_a_turn_away =
        may_turn && goes_straight_to_goal(steering, other) && !goes_straight_to_goal(steering, address);
    if (!is_a_turn_away && leads_to_goal(steering, address))
        return address;
    if (!may_turn || !leads_to_goal(steering, other) ||
        !gdb_console(steering->gdb, steering->thread, "set var $rip = %" G_GUINT64_FORMAT, other))
        return 0;
    const Step *top = stack_top(steering->stack);
    if (top && !steering->turn.file)
        steering->turn = (Location){g_strdup(top->at.file), top->at.line, 0, 0};
    return other;
}

/* A step into an inlined function stays at its address. */
bool steer(Steering *steering, guint64 address)
{
    if (!steering->start)
        steering->start = address;
    if (steering->branch && address != steering->branch)
        address = correct(steering, address);
    Flow flow = address ? code_at(steering->code, address).flow : FLOW_END;
    steering->branch = flow == FLOW_BRANCH ? address : 0;
    g_clear_pointer(&steering->stack, g_ptr_array_unref);
    if (steering->branch)
        steering->stack = stack_read(steering->stacks, steering->gdb, steering->thread);
    return flow != FLOW_END && flow != FLOW_GOAL && ++steering->steps < MAX_STEPS;
}

const Location *steering_turn(const Steering *steering)
{
    return steering->turn.file ? &steering->turn : NULL;
}

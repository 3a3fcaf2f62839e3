/* Paths that are taken only the first time: the routine of a once, the initialiser of a local static, and
 * code that runs while a flag is clear and then sets it. */
#include "rules/engine/graph/stored.h"
#include "rules/engine/program/control_flow.h"
#include "rules/engine/program/writes.h"
#include "rules/engine/query/order.h"
#include "rules/engine/refute/search.h"

/* Set-up with so many callers has most likely run before any one of them. */
enum { MANY_USERS = 4 };

static guint count_users(const Function *function, guint depth)
{
    guint count = 0;
    FOR_EACH (const Function, caller, function->callers)
        count += count < MANY_USERS && depth ? MAX(count_users(caller, depth - 1), 1) : 1;
    return count;
}

bool has_many_users(const Function *function)
{
    return count_users(function, 2) >= MANY_USERS;
}

static Order read_order(const Search *search, ReadKind kind, Moment event, Moment point)
{
    return (Order)search_read(search, (Topic){kind, function_op_number(event.function, event.op),
                                              function_op_number(point.function, point.op),
                                              .function = point.function, .other = event.function});
}

/* Whether the event has happened before the story calls `frame`, on the story's own way there or above it. */
static Order order_on_way(const Search *search, Moment event, const Frame *frame)
{
    Order order = ORDER_NEVER;
    for (; frame->parent && frame->call.op; frame = frame->parent)
        order = MAX(
            order, read_order(search, READ_WITHIN, event, (Moment){frame->parent->function, frame->call.op}));
    return MAX(order, read_order(search, READ_ALREADY, event, (Moment){frame->function, NULL}));
}

typedef enum { FOR_EACH_OBJECT, UNTIL_UNDONE, FOR_GOOD } Lasting;

static FirstUse weigh(const Search *search, const Frame *frame, Moment event, Place place, Lasting lasting)
{
    FirstUse use = {frame, place, false, 0};
    Order order = order_on_way(search, event, frame);
    use.has_run = order == ORDER_ALWAYS && lasting == FOR_GOOD;
    bool is_shared =
        lasting != FOR_EACH_OBJECT && search_read(search, (Topic){READ_USERS, .function = frame->function});
    if (order >= ORDER_LIKELY || (order == ORDER_UNKNOWN && is_shared))
        use.evidence = EVIDENCE_RAN_BEFORE;
    else if (order == ORDER_UNKNOWN)
        use.evidence = EVIDENCE_FIRST_USE;
    return use;
}

static FirstUse first_use_of_once(const Search *search, const Test *test)
{
    Function *function = test->frame->function;
    const Function *once = replay_passed(test->frame->replay, test->site)->call.callee;
    const Action *action = model_action(once->model, ACTION_ONCE);
    guint32 control = action ? op_argument(function, test->op, operand_index(once, action->a)) : 0;
    bool is_static = function->body.values[control].kind == VALUE_GLOBAL;
    return weigh(search, test->frame, (Moment){function, test->op}, test->op->place,
                 is_static ? FOR_GOOD : UNTIL_UNDONE);
}

static bool site_writes(const Frame *frame, guint32 site, const Sym *flag)
{
    const Function *function = frame->function;
    const Op *op = &function->body.ops[site];
    const Function *callee = function->callees[site];
    if (op->kind > OP_STORE)
        return false;
    return value_sym(function, op->target) == flag ||
           (callee && writes_include(replay_writes(frame->replay, callee), flag)) ||
           ((op->written & 1) && value_sym(function, op_argument(function, op, 0)) == flag);
}

/* Whether the way that a test took sets the flag before it meets the other. */
static bool way_sets(const Test *test, const Sym *flag)
{
    const Body *body = &test->frame->function->body;
    g_autofree bool *is_on_way = blocks_reached(body, test->block->next[test->edge], test->join);
    for (guint i = 0; i < body->block_count; i++)
        for (guint32 site = body->blocks[i].first_op;
             is_on_way[i] && site < body->blocks[i].first_op + body->blocks[i].op_count; site++)
            if (site_writes(test->frame, site, flag))
                return true;
    return false;
}

/* Whether a call of the function that returns leaves the static set for good. */
static bool sets_for_good(const Replay *replay, Function *function, const Term *flag)
{
    Terms *terms = replay->solver->terms;
    const Stored *stored = flag->kind == TERM_GLOBAL ? replay_stored(replay, flag->sym) : NULL;
    if (!stored || stored->is_exposed ||
        (flag->sym->symbol.flags & (SYMBOL_EXTERNAL | SYMBOL_THREAD_LOCAL)) || range_has(stored->later, 0))
        return false;
    const Summary *summary = replay_summary(replay, function);
    Memory memory = {.terms = terms};
    for (guint i = 0; i < summary->outcome_count; i++) {
        State outcome;
        state_restore(&outcome, &summary->outcomes[i]);
        if (range_has(state_range(&memory, &outcome, state_load(&memory, &outcome, flag)), 0))
            return false;
    }
    return true;
}

static bool empties_or_advances(const Function *function, const Sym *pointer)
{
    bool empties = false;
    bool advances = false;
    for (guint site = 0; site < function->body.op_count; site++) {
        const Op *op = &function->body.ops[site];
        const Value *value = &function->body.values[op->value];
        bool is_store = op->kind == OP_STORE && value_sym(function, op->target) == pointer;
        empties |= is_store && value->kind == VALUE_CONSTANT && !value->number;
        advances |= is_store && value->kind != VALUE_CONSTANT;
    }
    return empties && advances;
}

/* A list is empty again and again, so filling it is no set-up. */
bool is_head_of_list(const Function *tester, const Sym *pointer)
{
    FOR_EACH (const Function, function, pointer->mentions)
        if (function != tester && empties_or_advances(function, pointer))
            return true;
    return false;
}

FirstUse first_use_of(const Search *search, const Test *test, const Test *reason)
{
    Function *function = test->frame->function;
    if (test->kind == TEST_ONCE)
        return first_use_of_once(search, test);
    if (!test->block || test->is_failure || test->block->is_loop_test)
        return (FirstUse){0};
    if (block_guards_static(test->block)) {
        const Op *first = &function->body.ops[function->body.blocks[test->block->next[0]].first_op];
        return test->edge ? (FirstUse){0}
                          : weigh(search, test->frame, (Moment){function, first}, first->place, FOR_GOOD);
    }
    if (search->replay.is_from_start)
        return (FirstUse){0}; /* it knows what the flag holds */
    const Term *operand = term_operand(reason->term);
    Sym *flag = test_sym(reason);
    if (!flag || test_operand_range(reason) != search->engine->solver->terms->zero || !way_sets(test, flag) ||
        search_read(search, (Topic){READ_LIST, .function = function, .sym = flag}))
        return (FirstUse){0};
    bool is_final = term_is_content(operand) && sets_for_good(&search->replay, function, operand->left);
    bool is_in_object = term_is_content(operand) && !operand->left->is_closed &&
                        (operand->flags & (TERM_HAS_PARAMETER | TERM_HAS_FRESH));
    Lasting lasting = is_final ? FOR_GOOD : is_in_object ? FOR_EACH_OBJECT : UNTIL_UNDONE;
    return weigh(search, test->frame, (Moment){function, NULL}, test->block->place, lasting);
}

/* Where the values that a path tests come from. */
#include "rules/engine/program/writes.h"
#include "rules/engine/refute/search.h"

/* A result is followed into the arguments of so many calls. */
enum { MAX_CALLS = 3 };

static Origin origin_of(const Frame *frame, const Term *term, guint calls);

static Origin freer(Origin a, Origin b)
{
    return b.kind > a.kind ? b : a;
}

static const Function *first_function(const Frame *frame)
{
    while (frame->parent)
        frame = frame->parent;
    return frame->function;
}

static Origin origin_of_parameter(const Frame *frame, const Term *term)
{
    const Function *first = first_function(frame);
    bool is_free = function_is_main(first) || function_is_entry(first);
    return (Origin){is_free ? ORIGIN_ARGUMENT : ORIGIN_DATA, term, NULL, false};
}

static bool only_computes(const Function *callee)
{
    return model_action(callee->model, ACTION_COMPUTE) || function_has(callee, SYMBOL_INERT) ||
           function_is_standard(callee);
}

static bool is_filled_in_by(const Passed *passed, const Term *address)
{
    for (guint i = 0; i < passed->call.count; i++)
        if ((passed->call.written >> i & 1) && term_is_within(address, passed->call.arguments[i]))
            return true;
    return false;
}

/* A call's first argument is a stream or a handle, whose state is a status. */
static Origin origin_of_filling(const Passed *passed, guint index, guint calls)
{
    const Term *address = passed->call.arguments[index];
    Origin origin = origin_of(passed->frame, passed->contents[index], calls);
    origin.is_payload |= origin.passed && is_filled_in_by(origin.passed, address) &&
                         !term_is_within(address, origin.passed->call.arguments[0]);
    return origin;
}

/* The object of an exported method is the program's own. */
static Origin origin_of_argument(const Passed *passed, guint index, guint calls)
{
    const Term *argument = passed->call.arguments[index];
    if (index < G_N_ELEMENTS(passed->contents) && passed->contents[index])
        return origin_of_filling(passed, index, calls);
    bool is_this = argument->kind == TERM_PARAMETER && !argument->number &&
                   function_has(first_function(passed->frame), SYMBOL_METHOD);
    return is_this ? (Origin){ORIGIN_DATA, argument, NULL, false} : origin_of(passed->frame, argument, calls);
}

static Origin origin_of_result(const Passed *passed, const Term *term, guint calls)
{
    const Function *callee = passed->call.callee;
    if (callee && model_action(callee->model, ACTION_RELIABLE))
        return (Origin){ORIGIN_MISUSE, term, passed, false};
    bool is_outside = !callee || (term->flags & TERM_IS_STATUS) ||
                      model_action(callee->model, ACTION_REPORT) ||
                      ((callee->kind == FUNCTION_OUTSIDE || callee->model) && !only_computes(callee));
    if (is_outside)
        return (Origin){ORIGIN_OUTSIDE, term, passed, false};
    Origin origin = {ORIGIN_DATA, term, passed, false};
    for (guint i = 0; i < passed->call.count && calls < MAX_CALLS && only_computes(callee); i++)
        origin = freer(origin, origin_of_argument(passed, i, calls + 1));
    return origin;
}

/* What lies behind a pointer from outside is the outside's, as errno is, unless the project has named it. */
static Origin origin_of_content(const Frame *frame, const Term *term, guint calls)
{
    const Term *address = term->left;
    const Passed *writer = term->site ? replay_passed(frame->replay, term->site) : NULL;
    if (writer && is_filled_in_by(writer, address) && term_object(address)->kind == TERM_LOCAL)
        return origin_of_result(writer, term, calls);
    const Sym *asked = term_object(address)->kind == TERM_GLOBAL ? term_object(address)->sym : NULL;
    const Function *answerer = asked ? asked->stand_in ? asked->stand_in : asked->definitions : NULL;
    if (answerer && answerer->kind == FUNCTION_OUTSIDE && !only_computes(answerer))
        return (Origin){ORIGIN_OUTSIDE, term, NULL, false}; /* see repeat_answer */
    const Sym *sym = term_sym(address);
    if (sym && !(sym->symbol.flags & SYMBOL_SYSTEM))
        return (Origin){ORIGIN_DATA, term, NULL, false};
    Origin origin = origin_of(frame, term_object(address), calls);
    return origin.kind >= ORIGIN_ARGUMENT ? origin : (Origin){ORIGIN_DATA, term, NULL, false};
}

static Origin origin_of(const Frame *frame, const Term *term, guint calls)
{
    if (term->kind == TERM_BINARY)
        return freer(origin_of(frame, term->left, calls), origin_of(frame, term->right, calls));
    if (term->kind == TERM_PARAMETER)
        return origin_of_parameter(frame, term);
    if (term_is_content(term))
        return origin_of_content(frame, term, calls);
    const Passed *passed = term->kind == TERM_FRESH ? replay_passed(frame->replay, term->site) : NULL;
    if (passed)
        return origin_of_result(passed, term, calls);
    return (Origin){term->flags & (TERM_IS_STATUS | TERM_IS_LOOKUP) ? ORIGIN_OUTSIDE : ORIGIN_DATA, term,
                    NULL, false};
}

Origin test_origin(const Test *test)
{
    const Passed *passed = test->op ? replay_passed(test->frame->replay, test->site) : NULL;
    if (test->kind == TEST_THROWN)
        return (Origin){test->thrown_on == TESTS_STATUS ? ORIGIN_OUTSIDE : ORIGIN_DATA, NULL, passed, false};
    if (!test->term)
        return (Origin){ORIGIN_DATA, NULL, passed, false};
    return passed ? origin_of_result(passed, test->term, 0) : origin_of(test->frame, test->term, 0);
}

const Range *test_operand_range(const Test *test)
{
    static const State empty = {.is_replayed = true};
    Memory memory = {.terms = test->frame->replay->solver->terms};
    State state;
    state_assign(&state, &empty);
    if (!test->term || !test->range || !state_assume(&memory, &state, test->term, test->range))
        return NULL;
    return state_range(&memory, &state, term_operand(test->term));
}

/* A loop's test reads shared memory anew, so its term has no name. */
Sym *test_sym(const Test *test)
{
    const Term *operand = term_operand(test->term);
    if (!operand || term_is_content(operand))
        return operand ? term_sym(operand->left) : NULL;
    const Passed *passed =
        operand->kind == TERM_FRESH ? replay_passed(test->frame->replay, operand->site) : NULL;
    if (passed)
        return passed->call.callee && model_action(passed->call.callee->model, ACTION_LOAD)
                   ? term_sym(passed->call.arguments[0])
                   : NULL;
    const Function *function = test->frame->function;
    guint32 value = test->block ? test->block->condition : 0;
    while (function->body.values[value].kind == VALUE_BINARY)
        value = function->body.values[value].left;
    return value_sym(function, value);
}

/* A range's loop has no test in the source. */
bool test_is_of_loop(const Test *test)
{
    return test->block && (test->block->is_loop_test || !test->block->place.line);
}

static void add_call(const Passed *passed, GPtrArray *ops)
{
    const Function *callee = passed ? passed->call.callee : NULL;
    if (callee && function_is_project(callee) && !callee->model && !passed->is_visited)
        g_ptr_array_add(ops, (void *)passed->call.op);
}

void term_add_unexplained(const Replay *replay, const Term *term, GPtrArray *ops)
{
    if (!term || term_is_entry(term))
        return;
    const Passed *passed = term->site ? replay_passed(replay, term->site) : NULL;
    const Function *callee = passed ? passed->call.callee : NULL;
    if (callee && (term->kind == TERM_FRESH || is_filled_in_by(passed, term->left) ||
                   writes_include(replay_writes(replay, callee), term_sym(term->left))))
        add_call(passed, ops);
    if (term->kind != TERM_CURRENT || !passed || term_sym(term->left))
        term_add_unexplained(replay, term->left, ops);
    term_add_unexplained(replay, term->right, ops);
}

void test_add_unexplained(const Test *test, GPtrArray *ops)
{
    if (test->op)
        add_call(replay_passed(test->frame->replay, test->site), ops);
    else
        term_add_unexplained(test->frame->replay, test->term, ops);
}

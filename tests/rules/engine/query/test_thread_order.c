/* Signs that the thread which runs `run` no longer needs the lock `a` when it is joined. */
#include "rules/engine/query/thread_order.h"
#include "tests/support/solved.h"
#include "tests/support/testing.h"

typedef struct {
    const char *name, *source;
    bool expected;
} Row;

#define LOCK "pthread_mutex_lock(&a);"
#define UNLOCK "pthread_mutex_unlock(&a);"
#define USE LOCK UNLOCK
#define RUN(body) "void *run(void *) {" body "return 0; }"
#define START(rest) "void start() { pthread_create(&id, 0, run, 0);" rest "}"
#define STOP(test) "void stop() {" LOCK test "pthread_join(id, 0);" UNLOCK "}"
#define AWAIT LOCK "while (!done) pthread_cond_wait(&b, &a);" UNLOCK
#define RELEASE "void release() {" LOCK "left--;" UNLOCK "}"

/* The joiner has seen that `done` is not 0. */
static const Row flags[] = {
    {"set after the last use", RUN(USE "done = 1;"), true},
    {"set under the last hold", RUN(LOCK "done = 1;" UNLOCK), true},
    {"set by a callee", "void end() { done = 1; }" RUN(USE "end();"), true},
    {"set before another lock", RUN(USE "done = 1; pthread_mutex_lock(&b);"), true},
    {"set before a use", RUN("done = 1;" USE), false},
    {"set before a callee's use", "void use() {" USE "}" RUN("done = 1; use();"), false},
    {"set in a loop with a use", RUN("while (more()) {" USE "done = 1; }"), false},
    {"given another value", RUN(USE "done = 0;"), false},
    {"set by another thread", "void end() { done = 1; }" RUN(USE), false},
};

static const Row takes[] = {
    {"a start that is waited for", RUN(LOCK "done = 1;" UNLOCK) START(AWAIT) STOP(""), true},
    {"a start that is not", RUN(LOCK "done = 1;" UNLOCK) START("") STOP(""), false},
    {"a second use after the start", RUN(LOCK "done = 1;" UNLOCK USE) START(AWAIT) STOP(""), false},
    {"a use in a loop", RUN("while (more()) {" LOCK "done = 1;" UNLOCK "}") START(AWAIT) STOP(""), false},
    {"nothing left to release", RELEASE RUN("release();") START("") STOP("if (!left)"), true},
    {"something left to release", RELEASE RUN("release();") START("") STOP("if (left)"), false},
    {"a use besides the release", RELEASE RUN("release();" USE) START("") STOP("if (!left)"), false},
};

static Solved *solve(const Row *row)
{
    g_autofree char *source =
        g_strconcat("extern \"C\" int pthread_create(long *, void *, void *(*)(void *), void *),"
                    "pthread_join(long, void **), pthread_cond_wait(long *, long *);"
                    "int done, left, more(); long id;",
                    row->source, NULL);
    return solved_new(WORDS(source), NULL);
}

static void check_flag(void **state)
{
    const Row *row = *state;
    g_autoptr(Solved) solved = solve(row);
    Terms *terms = solved->engine->solver->terms;
    assert_int_equal(thread_says_done(solved->engine, solved_function(solved, "run"),
                                      term_global(terms, solved_sym(solved, "a")), solved_sym(solved, "done"),
                                      terms->nonzero),
                     row->expected);
}

static const Effect *join_of(const Engine *engine)
{
    guint i = 0;
    while (i < engine->hazards->len && ((const Effect *)engine->hazards->pdata[i])->kind != EFFECT_JOIN)
        i++;
    assert_true(i < engine->hazards->len);
    return engine->hazards->pdata[i];
}

static void check_take(void **state)
{
    const Row *row = *state;
    g_autoptr(Solved) solved = solve(row);
    Function *run = solved_function(solved, "run");
    const Effect *take = engine_effect(solved->engine, run, EFFECT_TAKE);
    assert_int_equal(thread_is_past_take(solved->engine, run, join_of(solved->engine), take), row->expected);
}

int main(void)
{
    return RUN_ROWS(flags, check_flag) + RUN_ROWS(takes, check_take);
}

/* A stored run that has the right digests but an unsound part is computed again. */
#include "rules/engine/interpret/interpret.h"
#include "rules/engine/solver/journal/codec.h"
#include "rules/engine/summary/invariants.h"
#include "tests/support/solved.h"
#include "tests/support/testing.h"

/* What a run is stored as. It starts as the true one, which has an exit under one condition. */
typedef struct {
    Terms *terms;
    Summary summary;
    const Effect *effects[1];
    Effect effect;
    Trace step;
    Constraint condition;
    Range range;
    Term term; /* the condition's */
    const Term *many[MAX_SENSITIVE + 1];
    Leak leak, *leaks[1];
    Binding binding;
    Question question; /* the last */
} Forgery;

typedef struct {
    const char *name;
    void (*apply)(Forgery *f);
} Damage;

/* clang-format off */
#define DAMAGES(X)                                                                                           \
    X(news_without_its_terms, f->question = (Question){.kind = TELL_HOLD})                                   \
    X(news_of_no_site, f->question = (Question){TELL_HOLD, 999, .terms = f->many, .term_count = 2})          \
    X(a_lock_step_with_no_action, f->question = (Question){TELL_LOCK, .terms = f->many, .term_count = 3})    \
    X(a_question_without_its_symbol, f->question = (Question){.kind = ASK_LINK})                             \
    X(a_question_without_its_type, f->question = (Question){.kind = ASK_FUNCTOR})                            \
    X(a_question_without_its_address, f->question = (Question){.kind = ASK_TABLE})                           \
    X(a_question_about_no_value, f->question = (Question){.kind = ASK_FLOW, .number = 1 << 30})              \
    X(a_context_of_what_has_no_summary,                                                                      \
      f->question = (Question){ASK_REFINABLE, .function = f->effect.subject->function})                      \
    X(a_constant_bound_to_nothing,                                                                           \
      f->question = (Question){ASK_SUMMARY, .function = f->step.callee, .context = {&f->binding, 1}})        \
    X(a_range_that_runs_backwards, f->range = (Range){1, {{5, 4}}})                                          \
    X(a_range_out_of_order, f->range = (Range){2, {{5, 6}, {1, 2}}})                                         \
    X(a_negative_parameter, f->term.number = -9)                                                             \
    X(a_term_without_its_flag, f->term.flags = 0)                                                            \
    X(an_unknown_operator, make_binary(f, 99, 1))                                                            \
    X(a_cast_to_no_width, make_binary(f, OPERATOR_CAST, 65))                                                 \
    X(a_condition_without_a_term, f->condition.term = NULL)                                                  \
    X(an_effect_without_a_witness, f->effect.path = NULL)                                                    \
    X(an_exit_without_its_function, f->effect.subject = f->many[0])                                          \
    X(an_end_without_its_boundary, f->effect.kind = EFFECT_TERMINATE)                                        \
    X(a_step_that_calls_nothing, f->step.callee = NULL)                                                      \
    X(a_call_at_no_place, f->step.op = NULL)                                                                 \
    X(an_exit_that_ends_in_no_call, f->step.callee = NULL; f->step.next = NULL)                              \
    X(a_models_word_on_no_call,                                                                              \
      f->effect.kind = EFFECT_THROW; f->step = (Trace){f->step.function, f->step.op, .evidence = EVIDENCE_MODEL})\
    X(an_exit_by_another_function, f->effect.subject = term_code(f->terms, f->step.function))                \
    X(a_leak_without_a_lock, f->summary.leak_count = 1)                                                      \
    X(too_many_wishes, f->summary.sensitive = f->many; f->summary.sensitive_count = MAX_SENSITIVE + 1)       \
    X(an_unknown_loss, f->summary.losses = loss_bit(LOSS_COUNT))
/* clang-format on */

static void make_binary(Forgery *f, gint64 op, gint64 right)
{
    f->term = (Term){TERM_BINARY, TERM_HAS_PARAMETER, .number = op, .left = f->many[0],
                     .right = term_constant(f->terms, right)};
}

#define DEFINE(name, ...)                                                                                    \
    static void name(Forgery *f)                                                                             \
    {                                                                                                        \
        __VA_ARGS__;                                                                                         \
    }
DAMAGES(DEFINE)

#define ROW(name, ...) {#name, name},
static const Damage damages[] = {DAMAGES(ROW)};

static void start_forgery(Forgery *f, Summary summary)
{
    f->summary = summary;
    f->effect = *summary.effects[0];
    f->step = *f->effect.path;
    f->range = *f->effect.when.constraints[0].range;
    f->term = *f->effect.when.constraints[0].term;
    f->step.entry = f->term.entry = 0;
    f->condition = (Constraint){&f->term, &f->range};
    f->effect.when.constraints = &f->condition;
    f->effect.path = &f->step;
    f->effects[0] = &f->effect;
    f->leaks[0] = &f->leak;
    f->summary.effects = f->effects;
    f->summary.leaks = f->leaks;
    for (gsize i = 0; i < G_N_ELEMENTS(f->many); i++)
        f->many[i] = term_parameter(f->terms, 0);
    f->binding.value = term_constant(f->terms, 1);
    f->question.kind = TELL_CALL;
}

/* The pace carries the damage, since an interpreter has no data of its own. */
static Summary forge(Instance *instance, Dialogue *dialogue)
{
    Solver *solver = dialogue->solver;
    const Damage *damage = solver->options.pace->data;
    Forgery *f = arena_alloc_aligned(solver->arena, sizeof *f, _Alignof(Forgery));
    f->terms = solver->terms;
    start_forgery(f, run_instance(instance, dialogue));
    if (damage)
        damage->apply(f);
    g_array_append_vals(dialogue->exchanges, &(Exchange){.question = f->question}, 1);
    return f->summary;
}

static bool always(G_GNUC_UNUSED const Pace *pace)
{
    return true;
}

static const char *const program[] = {
    "void fail(int x) { if (x > 3) exit(1); } void watched(int x) { fail(x); }", NULL};

static GBytes *forged_journal(const Damage *damage)
{
    g_autoptr(Solved) solved = solved_new(program, NULL);
    Solver *solver = solved->engine->solver;
    solver_summary(solver, solved_function(solved, "fail"));
    Pace pace = {.may_go_on = always, .data = (void *)damage};
    solver->options = (SolverOptions){.interpret = forge, .tracks_orders = true, .pace = &pace};
    solver_summary(solver, solved_function(solved, "watched"));
    return solved_finish_journal(solved, NULL, &(Summaries){0});
}

static guint computed_after(const Damage *damage)
{
    g_autoptr(GBytes) journal = forged_journal(damage);
    g_autoptr(Solved) solved = solved_new(program, journal);
    const Summary *summary = solver_summary(solved->engine->solver, solved_function(solved, "watched"));
    assert_int_equal(summary->effect_count, 1);
    return solved->engine->solver->journal->computed;
}

static void check_damage(void **state)
{
    assert_int_equal(computed_after(*state), 1);
}

TEST(an_undamaged_run_is_taken)
{
    assert_int_equal(computed_after(NULL), 0);
}

TEST(zeros_make_no_entries)
{
    g_autoptr(GBytes) zeros = g_bytes_new_take(g_malloc0(1 << 16), 1 << 16);
    g_autoptr(Solved) solved = solved_new(program, zeros);
    assert_true(solved->engine->solver->journal->entries->len < 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_undamaged_run_is_taken),
                                       cmocka_unit_test(zeros_make_no_entries)};
    return cmocka_run_group_tests(tests, NULL, NULL) + RUN_ROWS(damages, check_damage);
}

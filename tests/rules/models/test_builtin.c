/* The built-in rows, looked up by the names and signatures that extraction gives. */
#include "rules/models/builtin.h"
#include "rules/models/models.h"
#include "tests/support/testing.h"

static const Action *action_of(void **state, const char *name, const char *signature, ActionKind kind)
{
    const Action *action = model_action(models_find(*state, name, signature), kind);
    if (!action)
        fail_msg("%s(%s) lacks action %d", name, signature, kind);
    return action;
}

static void every_row_cites_a_source(void **state)
{
    (void)state;
    g_autoptr(Arena) arena = arena_new();
    for (const BuiltinFile *file = builtin_files; file->name; file++) {
        const Node *rows = document_parse(file->name, file->text, strlen(file->text), arena, NULL);
        assert_true(rows->count > 0);
        for (guint i = 0; i < rows->count; i++)
            if (!node_get(rows->items[i], "source"))
                fail_msg("%s:%u has no source", file->name, rows->items[i]->line);
    }
}

static void names_have_their_actions(void **state)
{
    static const struct {
        const char *name, *signature;
        ActionKind kind;
    } expected[] = {
        {"pthread_spin_lock", "_", ACTION_LOCK},
        {"pthread_rwlock_unlock", "_", ACTION_UNLOCK},
        {"pthread_cond_signal", "_", ACTION_WAKE},
        {"pthread_cond_broadcast", "_", ACTION_RETURN},
        {"sem_post", "_", ACTION_WAKE},
        {"__pthread_mutex_s::__kind", "", ACTION_RECURSIVE_TAG},
        {"sigaction::sa_sigaction", "", ACTION_SIGNAL_FIELD},
        {"__sync_lock_test_and_set_4", "", ACTION_UPDATE},
        {"std::__atomic_base::operator int", "", ACTION_LOAD},
        {"std::shared_timed_mutex::unlock_shared", "", ACTION_UNLOCK},
        {"std::unique_lock::~unique_lock", "", ACTION_GUARD},
        {"std::scoped_lock::scoped_lock", "mutex, mutex", ACTION_LOCK_ALL},
        {"std::thread::thread", "thread", ACTION_MOVE},
        {"std::thread::thread", "_, thread", ACTION_THREAD},
        {"std::packaged_task::operator=", "packaged_task", ACTION_HOLD_CODE},
        {"std::function::operator()", "_", ACTION_CALL},
        {"std::shared_ptr::shared_ptr", "_, _", ACTION_DELETER},
        {"std::unordered_map::try_emplace", "_", ACTION_CONSUME},
        {"std::filesystem::remove_all", "path", ACTION_THROW},
        {"std::filesystem::directory_iterator::operator++", "", ACTION_THROW},
        {"__hipUnregisterFatBinary", "_", ACTION_HANDLER},
        {"cuModuleUnload", "_", ACTION_DRIVER},
        {"llvm::readSpirv", "_", ACTION_EXIT},
        {"mlir::Operation::getAttrOfType", "_", ACTION_LOOKUP},
        {"mlir::IntegerAttr::getInt", "", ACTION_DEREFERENCE},
        {"error", NULL, ACTION_EXIT},
        {"boost::throw_exception", "lock_error", ACTION_NEVER_THROW},
        {"boost::throw_exception", "bad_function_call", ACTION_NEVER_THROW},
        {"XNextEvent", "_, _", ACTION_EXIT},
        {"pthread_join", "_, _", ACTION_RELIABLE},
        {"pthread_attr_setstacksize", "pthread_attr_t, _", ACTION_RELIABLE},
        {"__builtin___snprintf_chk", "", ACTION_RELIABLE},
        {"strlen", "_", ACTION_COMPUTE},
        {"strlen", "_", ACTION_DEREFERENCE},
        {"llabs", "_", ACTION_COMPUTE},
        {"__builtin_popcountll", "_", ACTION_COMPUTE},
        {"pthread_key_create", "_, _", ACTION_NEW_KEY},
        {"tss_delete", "_", ACTION_DELETE_KEY},
        {"tss_get", "_", ACTION_LOAD_SLOT},
        {"strcmp", "_, _", ACTION_COMPARE_TEXT},
        {"std::basic_ios::fail", "", ACTION_REPORT},
        {"std::basic_ifstream::is_open", "", ACTION_REPORT},
        {"std::error_code::operator bool", "", ACTION_REPORT},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(expected); i++)
        action_of(state, expected[i].name, expected[i].signature, expected[i].kind);
}

static void near_names_have_no_row(void **state)
{
    static const char *const names[][2] = {
        {"exit_group", "_"},
        {"Shell::exit", "_"},
        {"exit\n", "_"},
        {"execv", "_, _"},
        {"error", "_"},
        {"error", ""},
        {"boost::throw_exception", "bad_lexical_cast"},
        {"cudaGetErrorString", "_"},
        {"cuCadd", "_, _"},
        {"std::filesystem::remove", "path, error_code"},
        {"std::filesystem::exists", "file_status"},
        {"std::basic_regex::basic_regex", "basic_regex"},
        {"std::shared_ptr::shared_ptr", "_Sp_alloc_shared_tag, _"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (models_find(*state, names[i][0], names[i][1]))
            fail_msg("%s(%s) has a row", names[i][0], names[i][1]);
}

static void the_outside_decides_some_results(void **state)
{
    static const char *const names[] = {"getenv", "malloc",   "strdup",         "strtol",
                                        "sscanf", "sem_wait", "pthread_create", "pthread_mutex_trylock"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        const Model *model = models_find(*state, names[i], "");
        if (model_action(model, ACTION_RELIABLE) || model_action(model, ACTION_COMPUTE))
            fail_msg("%s is taken to be predictable", names[i]);
    }
}

static void endings_differ(void **state)
{
    assert_true(action_of(state, "errx", "", ACTION_EXIT)->always);
    assert_int_equal(action_of(state, "_Exit", "", ACTION_EXIT)->ending, ENDING_ABRUPT);
    assert_int_equal(action_of(state, "at_quick_exit", "", ACTION_REGISTER)->ending, ENDING_QUICK_EXIT);
    assert_int_equal(action_of(state, "error", "_, _, _", ACTION_EXIT)->a.parameter, 1);
    assert_false(action_of(state, "clBuildProgram", "", ACTION_EXIT)->always);
    assert_non_null(models_find(*state, "clBuildProgram", "")->because);
}

static void locks_carry_their_kind(void **state)
{
    const Action *reader = action_of(state, "pthread_rwlock_timedrdlock", "", ACTION_LOCK);
    assert_true(reader->shared && !reader->recursive && reader->attempt == ATTEMPT_ZERO);
    const Action *timed = action_of(state, "std::recursive_timed_mutex::try_lock_for", "", ACTION_LOCK);
    assert_true(timed->recursive && timed->attempt == ATTEMPT_NONZERO && timed->a.kind == OPERAND_THIS);
    assert_true(action_of(state, "pthread_mutex_init", "", ACTION_RECURSIVE)->b_is_attributes);
    assert_true(action_of(state, "mtx_init", "", ACTION_RECURSIVE)->number_is_mask);
    const Model *adopting = models_find(*state, "std::scoped_lock::scoped_lock", "adopt_lock_t, mutex");
    assert_int_equal(adopting->action_count, 1);
    assert_int_equal(adopting->actions[0].kind, ACTION_GUARD_ALL);
}

static void atomics_name_their_operands_and_result(void **state)
{
    const Action *swap = action_of(state, "__sync_val_compare_and_swap_4", "", ACTION_UPDATE);
    assert_true(swap->c.parameter == 2 && !swap->c_is_address && swap->b.parameter == 3);
    assert_int_equal(swap->yield, YIELD_OLD);
    swap = action_of(state, "__atomic_compare_exchange", "", ACTION_UPDATE);
    assert_true(swap->c_is_address && swap->b_is_address && swap->yield == YIELD_SUCCESS);
    const Action *sub = action_of(state, "__atomic_sub_fetch", "", ACTION_UPDATE);
    assert_true(sub->update == UPDATE_SUB && sub->yield == YIELD_NEW && sub->c.kind == OPERAND_NONE);
    assert_int_equal(action_of(state, "std::__atomic_base::operator++", "", ACTION_UPDATE)->yield, YIELD_NEW);
    assert_int_equal(action_of(state, "std::__atomic_base::operator++", "_", ACTION_UPDATE)->yield,
                     YIELD_OLD);
}

static void semaphores_and_conditions_differ(void **state)
{
    assert_int_equal(action_of(state, "sem_init", "", ACTION_START_COUNT)->b.parameter, 3);
    assert_int_equal(action_of(state, "sem_timedwait", "", ACTION_TAKE_ONE)->attempt, ATTEMPT_ZERO);
    assert_null(model_action(models_find(*state, "sem_timedwait", ""), ACTION_WAIT));
    assert_null(model_action(models_find(*state, "sem_post", ""), ACTION_CONDITION));
    assert_int_equal(action_of(state, "g_cond_broadcast", "", ACTION_CONDITION)->a.parameter, 1);
}

static void a_symbol_is_returned_or_stored(void **state)
{
    assert_int_equal(action_of(state, "dlvsym", "", ACTION_FIND_SYMBOL)->b.kind, OPERAND_NONE);
    assert_int_equal(action_of(state, "uv_dlsym", "", ACTION_FIND_SYMBOL)->b.parameter, 3);
}

static void the_signature_picks_the_routine(void **state)
{
    assert_int_equal(action_of(state, "std::async", "launch, _", ACTION_THREAD)->a.parameter, 2);
    assert_int_equal(action_of(state, "std::async", "_, _", ACTION_THREAD)->a.parameter, 1);
}

static void stoi_throws_two_types_with_their_bases(void **state)
{
    const Model *model = models_find(*state, "std::stoi", "basic_string, _, _");
    assert_int_equal(model->action_count, 2);
    assert_string_equal(model->actions[0].names[0], "std::invalid_argument");
    assert_string_equal(model->actions[1].names[0], "std::out_of_range");
    assert_string_equal(model->actions[1].names[2], "std::exception");
    assert_null(model->actions[1].names[3]);
}

static int set_up(void **state)
{
    *state = models_new();
    return 0;
}

static int tear_down(void **state)
{
    models_free(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_cites_a_source),
        cmocka_unit_test(names_have_their_actions),
        cmocka_unit_test(near_names_have_no_row),
        cmocka_unit_test(the_outside_decides_some_results),
        cmocka_unit_test(endings_differ),
        cmocka_unit_test(locks_carry_their_kind),
        cmocka_unit_test(atomics_name_their_operands_and_result),
        cmocka_unit_test(semaphores_and_conditions_differ),
        cmocka_unit_test(a_symbol_is_returned_or_stored),
        cmocka_unit_test(the_signature_picks_the_routine),
        cmocka_unit_test(stoi_throws_two_types_with_their_bases),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}

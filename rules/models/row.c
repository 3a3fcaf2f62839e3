/* A row's keys are of three kinds: those that describe the row, those that each add an action, and
 * qualifiers, which apply to every action of the row that accepts them. */
#include "rules/models/row.h"

#include "rules/models/aspects.h"

enum { MAX_PARAMETER = 32 };

typedef enum {
    SHARED,
    RECURSIVE,
    TRY,
    VALUE,
    ATTRIBUTES,
    ROUTINE,
    HANDLE,
    EQUALS,
    MASK,
    UNLOADING,
    REFUSES_OWN,
    ALWAYS,
    UNLESS_ZERO,
    ENDING,
    REPEAT,
    UNLESS_INSPECTED,
    ABORTS_IF,
    CLASS_OF,
    FIRST_CALL,
    IF_CHECKING,
    INTO,
    BY,
    YIELDS,
    VALUE_AT,
    EXPECTED,
    EXPECTED_AT,
    LIST,
    BY_REFERENCE,
    IN_DESTRUCTOR,
    REPLACED_BY,
    QUALIFIER_COUNT
} Qualifier;

static const char *const qualifier_keys[] = {
    [SHARED] = "shared",
    [RECURSIVE] = "recursive",
    [TRY] = "try",
    [VALUE] = "value",
    [ATTRIBUTES] = "attributes",
    [ROUTINE] = "routine",
    [HANDLE] = "handle",
    [EQUALS] = "equals",
    [MASK] = "mask",
    [UNLOADING] = "unloading",
    [REFUSES_OWN] = "refuses_own",
    [ALWAYS] = "always",
    [UNLESS_ZERO] = "unless_zero",
    [ENDING] = "ending",
    [REPEAT] = "repeat",
    [UNLESS_INSPECTED] = "unless_inspected",
    [ABORTS_IF] = "aborts_if",
    [CLASS_OF] = "class_of",
    [FIRST_CALL] = "first_call",
    [IF_CHECKING] = "if_checking",
    [INTO] = "into",
    [BY] = "by",
    [YIELDS] = "yields",
    [VALUE_AT] = "value_at",
    [EXPECTED] = "expected",
    [EXPECTED_AT] = "expected_at",
    [LIST] = "list",
    [BY_REFERENCE] = "by_reference",
    [IN_DESTRUCTOR] = "in_destructor",
    [REPLACED_BY] = "replaced_by",
};

static const char *const row_keys[] = {"match",          "signature", "unless_signature",
                                       "because",        "source",    "follow_body",
                                       "overrides_body", "cases",     NULL};
static const char *const case_keys[] = {"if", "if_setting", "is", "has_bits", NULL};

/* What an action's key takes. */
typedef enum { TAKES_TRUE, TAKES_OPERANDS, TAKES_NUMBER, TAKES_ENDING, TAKES_NAME, TAKES_TYPES } Takes;

#define Q(qualifier) (G_GUINT64_CONSTANT(1) << (qualifier))

typedef struct {
    const char *key;
    ActionKind kind;
    Takes takes;
    guint64 accepts;
    guint64 needs; /* those of its qualifiers that must be given */
} ActionKey;

static const ActionKey action_keys[] = {
    {"locks", ACTION_LOCK, TAKES_OPERANDS, Q(SHARED) | Q(RECURSIVE) | Q(TRY), 0},
    {"unlocks", ACTION_UNLOCK, TAKES_OPERANDS, 0, 0},
    {"locks_all", ACTION_LOCK_ALL, TAKES_TRUE, 0, 0},
    {"guards_all", ACTION_GUARD_ALL, TAKES_TRUE, 0, 0},
    {"unguards_all", ACTION_UNGUARD_ALL, TAKES_TRUE, 0, 0},
    {"guard", ACTION_GUARD, TAKES_TRUE, 0, 0},
    {"spins", ACTION_SPIN, TAKES_OPERANDS, Q(TRY) | Q(VALUE), Q(TRY)},
    {"once", ACTION_ONCE, TAKES_OPERANDS, Q(ROUTINE), Q(ROUTINE)},
    {"makes_recursive", ACTION_RECURSIVE, TAKES_OPERANDS, Q(VALUE) | Q(ATTRIBUTES) | Q(EQUALS) | Q(MASK), 0},
    {"recursive_when", ACTION_RECURSIVE_TAG, TAKES_NUMBER, 0, 0},
    {"exits", ACTION_EXIT, TAKES_ENDING, Q(ALWAYS) | Q(UNLESS_ZERO) | Q(ABORTS_IF) | Q(REPLACED_BY), 0},
    {"throws", ACTION_THROW, TAKES_TYPES, Q(ALWAYS) | Q(UNLESS_INSPECTED) | Q(CLASS_OF) | Q(IN_DESTRUCTOR),
     0},
    {"never_throws", ACTION_NEVER_THROW, TAKES_TRUE, 0, 0},
    {"exit_handler", ACTION_HANDLER, TAKES_TRUE, 0, 0},
    {"registers_handler", ACTION_REGISTER, TAKES_OPERANDS, Q(ENDING), 0},
    {"starts_thread", ACTION_THREAD, TAKES_OPERANDS, Q(HANDLE), 0},
    {"joins", ACTION_JOIN, TAKES_OPERANDS, Q(REFUSES_OWN), 0},
    {"detaches", ACTION_DETACH, TAKES_OPERANDS, 0, 0},
    {"cancels", ACTION_CANCEL, TAKES_OPERANDS, 0, 0},
    {"must_be_joined", ACTION_MUST_JOIN, TAKES_TRUE, 0, 0},
    {"waits", ACTION_WAIT, TAKES_TRUE, 0, 0},
    {"wakes", ACTION_WAKE, TAKES_TRUE, 0, 0},
    {"forks", ACTION_FORK, TAKES_TRUE, 0, 0},
    {"fork_hooks", ACTION_FORK_HOOK, TAKES_TRUE, 0, 0},
    {"signal_handler", ACTION_SIGNAL, TAKES_OPERANDS, Q(VALUE), 0},
    {"sets_signal_action", ACTION_SIGNAL_ACTION, TAKES_OPERANDS, Q(VALUE), 0},
    {"keeps_callback", ACTION_KEEP_CALLBACK, TAKES_OPERANDS, Q(LIST) | Q(REPEAT), Q(LIST)},
    {"drops_callback", ACTION_DROP_CALLBACK, TAKES_NAME, 0, 0},
    {"opens_library", ACTION_OPEN_LIBRARY, TAKES_OPERANDS, Q(MASK), 0},
    {"closes_library", ACTION_CLOSE_LIBRARY, TAKES_OPERANDS, 0, 0},
    {"names_library", ACTION_NAME_LIBRARY, TAKES_TRUE, 0, 0},
    {"holds_signal_handler", ACTION_SIGNAL_FIELD, TAKES_TRUE, 0, 0},
    {"needs_loader", ACTION_LOADER, TAKES_TRUE, Q(FIRST_CALL), 0},
    {"driver", ACTION_DRIVER, TAKES_NAME, Q(UNLOADING), 0},
    {"may_return_null", ACTION_LOOKUP, TAKES_TRUE, 0, 0},
    {"dereferences", ACTION_DEREFERENCE, TAKES_OPERANDS, Q(BY_REFERENCE), 0},
    {"deleter", ACTION_DELETER, TAKES_OPERANDS, 0, 0},
    {"calls", ACTION_CALL, TAKES_OPERANDS, Q(REPEAT), 0},
    {"holds_function", ACTION_HOLD_CODE, TAKES_OPERANDS, 0, 0},
    {"loads", ACTION_LOAD, TAKES_OPERANDS, 0, 0},
    {"sets", ACTION_SET, TAKES_OPERANDS, Q(VALUE), 0},
    {"copies", ACTION_COPY, TAKES_OPERANDS, Q(VALUE), Q(VALUE)},
    {"moves", ACTION_MOVE, TAKES_OPERANDS, Q(VALUE), Q(VALUE)},
    {"swaps", ACTION_SWAP, TAKES_OPERANDS, Q(VALUE), Q(VALUE)},
    {"consumes", ACTION_CONSUME, TAKES_TRUE, 0, 0},
    {"owner", ACTION_OWNER, TAKES_TRUE, 0, 0},
    {"shared_owner", ACTION_SHARED_OWNER, TAKES_TRUE, 0, 0},
    {"returns", ACTION_RETURN, TAKES_NUMBER, 0, 0},
    {"compares", ACTION_COMPARE, TAKES_OPERANDS, Q(VALUE), Q(VALUE)},
    {"inspects", ACTION_INSPECT, TAKES_OPERANDS, 0, 0},
    {"keeps_addresses", ACTION_REFER, TAKES_TRUE, 0, 0},
    {"tells_filled", ACTION_TELL_FILLED, TAKES_OPERANDS, 0, 0},
    {"tells_empty", ACTION_TELL_EMPTY, TAKES_OPERANDS, 0, 0},
    {"own_thread", ACTION_OWN_THREAD, TAKES_TRUE, 0, 0},
    {"points_to_this", ACTION_SHARE_THIS, TAKES_TRUE, 0, 0},
    {"own_process", ACTION_OWN_PROCESS, TAKES_TRUE, 0, 0},
    {"tests_lookup", ACTION_TEST_LOOKUP, TAKES_TRUE, 0, 0},
    {"fails_only_on_misuse", ACTION_RELIABLE, TAKES_TRUE, 0, 0},
    {"compares_text", ACTION_COMPARE_TEXT, TAKES_OPERANDS, Q(VALUE), Q(VALUE)},
    {"reports_failure", ACTION_REPORT, TAKES_TRUE, 0, 0},
    {"computes", ACTION_COMPUTE, TAKES_TRUE, 0, 0},
    {"defers", ACTION_DEFER, TAKES_OPERANDS, Q(VALUE), Q(VALUE)},
    {"runs_deferred", ACTION_RUN_DEFERRED, TAKES_TRUE, Q(UNLESS_ZERO), 0},
    {"calls_field", ACTION_CALL_FIELD, TAKES_NAME, 0, 0},
    {"catches_thread_end", ACTION_SHIELD, TAKES_TRUE, 0, 0},
    {"jump_lands", ACTION_LANDING, TAKES_TRUE, 0, 0},
    {"jumps", ACTION_JUMP, TAKES_TRUE, 0, 0},
    {"ends_thread", ACTION_END_THREAD, TAKES_TRUE, 0, 0},
    {"checking_when", ACTION_CHECKING, TAKES_NUMBER, 0, 0},
    {"refuses_relock", ACTION_REFUSE, TAKES_NUMBER, Q(IF_CHECKING) | Q(ALWAYS), 0},
    {"also_locks_on", ACTION_INHERIT, TAKES_NUMBER, 0, 0},
    {"retakes", ACTION_RETAKE, TAKES_OPERANDS, 0, 0},
    {"loads_slot", ACTION_LOAD_SLOT, TAKES_OPERANDS, 0, 0},
    {"sets_slot", ACTION_SET_SLOT, TAKES_OPERANDS, Q(VALUE), Q(VALUE)},
    {"creates_key", ACTION_NEW_KEY, TAKES_OPERANDS, Q(ROUTINE), Q(ROUTINE)},
    {"deletes_key", ACTION_DELETE_KEY, TAKES_OPERANDS, 0, 0},
    {"looks_up", ACTION_FIND_SYMBOL, TAKES_OPERANDS, Q(INTO), 0},
    {"on_condition", ACTION_CONDITION, TAKES_OPERANDS, 0, 0},
    {"takes_one", ACTION_TAKE_ONE, TAKES_OPERANDS, Q(TRY) | Q(VALUE), 0},
    {"gives_one", ACTION_GIVE_ONE, TAKES_OPERANDS, Q(VALUE), 0},
    {"starts_count", ACTION_START_COUNT, TAKES_OPERANDS, Q(VALUE), Q(VALUE)},
    {"updates", ACTION_UPDATE, TAKES_OPERANDS,
     Q(BY) | Q(YIELDS) | Q(VALUE) | Q(VALUE_AT) | Q(EXPECTED) | Q(EXPECTED_AT), Q(BY) | Q(YIELDS)},
    {"is_pointer", ACTION_POINTER, TAKES_TRUE, 0, 0},
    {"ignores_null", ACTION_SKIP_NULL, TAKES_OPERANDS, 0, 0},
    {"creates_recursive", ACTION_NEW_LOCK, TAKES_OPERANDS, 0, 0},
    {"returns_lock_of", ACTION_LOCK_OF, TAKES_OPERANDS, Q(RECURSIVE), 0},
    {"guards", ACTION_KEEP, TAKES_OPERANDS, Q(SHARED) | Q(RECURSIVE), 0},
    {"releases_guarded", ACTION_RELEASE_KEPT, TAKES_TRUE, 0, 0},
    {"relocks_guarded", ACTION_RELOCK_KEPT, TAKES_TRUE, 0, 0},
    {"configures", ACTION_CONFIGURE, TAKES_OPERANDS, Q(VALUE), Q(VALUE)},
    {"adds_hook", ACTION_ADD_HOOK, TAKES_OPERANDS, Q(LIST), Q(LIST)},
    {"runs_hooks", ACTION_RUN_HOOKS, TAKES_NAME, 0, 0},
    {"joins_held", ACTION_JOIN_HELD, TAKES_OPERANDS, 0, 0},
    {"blocks", ACTION_BLOCK, TAKES_TRUE, Q(VALUE) | Q(EQUALS) | Q(MASK), 0},
    {"reads_descriptor", ACTION_READ_DESCRIPTOR, TAKES_OPERANDS, 0, 0},
    {"reads_stream", ACTION_READ_STREAM, TAKES_OPERANDS, 0, 0},
    {"opens_file", ACTION_OPEN_FILE, TAKES_TRUE, 0, 0},
    {"interrupts", ACTION_INTERRUPT, TAKES_OPERANDS, 0, 0},
    {"closes_descriptor", ACTION_CLOSE, TAKES_OPERANDS, 0, 0},
    {"destroys_condition", ACTION_END_CONDITION, TAKES_OPERANDS, 0, 0},
    {"stoppable", ACTION_STOPPABLE, TAKES_TRUE, 0, 0},
    {"future_of", ACTION_FUTURE_OF, TAKES_OPERANDS, 0, 0},
    {"pauses", ACTION_PAUSE, TAKES_TRUE, 0, 0},
    {"rethrows", ACTION_RETHROW, TAKES_OPERANDS, 0, 0},
};

typedef struct {
    const Node *row;
    Arena *arena;
    GArray *actions;
    GError **error;
} RowReader;

static bool is_qualified_name(const char *text)
{
    for (const char *p = text; *p; p++)
        if (!g_ascii_isalnum(*p) && !strchr("_:$", *p) && (guchar)*p < 0x80)
            return false;
    return *text && !g_ascii_isdigit(*text);
}

static bool read_operand(const Node *node, Operand *operand, GError **error)
{
    guint64 position = 0;
    bool is_boolean = false;
    if (g_ascii_string_to_unsigned(node->text, 10, 1, MAX_PARAMETER, &position, NULL))
        *operand = (Operand){.kind = OPERAND_PARAMETER, .parameter = position};
    else if (strcmp(node->text, "this") == 0)
        *operand = (Operand){.kind = OPERAND_THIS};
    else if (strcmp(node->text, "result") == 0)
        *operand = (Operand){.kind = OPERAND_RESULT};
    else if (is_qualified_name(node->text) && !node_boolean(node, &is_boolean, NULL))
        *operand = (Operand){.kind = OPERAND_NAMED, .name = node->text};
    else
        return node_fail(
            node, error,
            "expected a parameter's position (1 to %d), this, result, or the name of a global or member",
            MAX_PARAMETER);
    operand->node = node;
    return true;
}

static bool read_ending(const Node *node, guint count, Ending *ending, GError **error)
{
    const char *names[] = {"exit", "quick_exit", "abrupt", NULL};
    names[count] = NULL;
    guint index = ENDING_EXIT;
    if (strcmp(node->text, "true") != 0 && !node_choice(node, "ending", names, &index, error))
        return false;
    *ending = (Ending)index;
    return true;
}

static bool read_attempt(const Node *node, Attempt *attempt, GError **error)
{
    static const char *const names[] = {"zero", "nonzero", NULL};
    guint index = 0;
    if (!node_choice(node, "result of a successful attempt", names, &index, error))
        return false;
    *attempt = index == 0 ? ATTEMPT_ZERO : ATTEMPT_NONZERO;
    return true;
}

static bool read_update(const Node *node, Update *update, GError **error)
{
    static const char *const names[] = {"swap", "add", "sub", "or", "and", "xor", "nand", NULL};
    guint index = 0;
    bool ok = node_choice(node, "operation", names, &index, error);
    *update = (Update)index;
    return ok;
}

static bool read_yield(const Node *node, Yield *yield, GError **error)
{
    static const char *const names[] = {"nothing", "old", "new", "success", NULL};
    guint index = 0;
    bool ok = node_choice(node, "result", names, &index, error);
    *yield = (Yield)index;
    return ok;
}

/* A name, or a list of them, as a NULL-terminated array. */
static bool read_names(RowReader *reader, const Node *node, bool are_types, Action *action)
{
    const char *expected = are_types ? "a type's qualified name, without template arguments" : "a name";
    if (node_length(node) == 0)
        return node_fail(node, reader->error, "expected %s", expected);
    const char **names = ARENA_NEW(reader->arena, const char *, node_length(node) + 1);
    for (guint i = 0; i < node_length(node); i++) {
        const Node *item = node_item(node, i);
        bool is_boolean = false;
        if (!*item->text || node_boolean(item, &is_boolean, NULL) ||
            (are_types && !is_qualified_name(item->text)))
            return node_fail(item, reader->error, "expected %s", expected);
        names[i] = item->text + (g_str_has_prefix(item->text, "::") ? 2 : 0);
    }
    action->names = names;
    return true;
}

static bool read_qualifier(RowReader *reader, Qualifier qualifier, const Node *node, Action *action)
{
    GError **error = reader->error;
    switch (qualifier) {
    case SHARED:
        return node_boolean(node, &action->shared, error);
    case RECURSIVE:
        return node_boolean(node, &action->recursive, error);
    case ALWAYS:
        return node_boolean(node, &action->always, error);
    case REPEAT:
        return node_boolean(node, &action->repeat, error);
    case FIRST_CALL:
        return node_boolean(node, &action->first_call, error);
    case IF_CHECKING:
        return node_boolean(node, &action->if_checking, error);
    case BY_REFERENCE:
        return node_boolean(node, &action->by_reference, error);
    case IN_DESTRUCTOR:
        return node_boolean(node, &action->in_destructor, error);
    case LIST:
        return read_names(reader, node, false, action);
    case REPLACED_BY:
        action->replaced_by = node->text;
        action->node = node;
        return is_qualified_name(node->text) || node_fail(node, error, "expected a field's qualified name");
    case TRY:
        return read_attempt(node, &action->attempt, error);
    case ENDING:
        return read_ending(node, ENDING_ABRUPT, &action->ending, error);
    case UNLESS_ZERO:
    case CLASS_OF:
        return read_operand(node, &action->a, error);
    case EQUALS:
    case MASK:
    case UNLOADING:
    case REFUSES_OWN:
        if (action->has_number)
            return node_fail(node, error, "give 'equals' or 'mask', not both");
        action->has_number = true;
        action->number_is_mask = qualifier == MASK;
        return node_integer(node, &action->number, error);
    case BY:
        return read_update(node, &action->update, error);
    case YIELDS:
        return read_yield(node, &action->yield, error);
    case EXPECTED:
    case EXPECTED_AT:
        if (action->c.kind != OPERAND_NONE)
            return node_fail(node, error, "give 'expected' or 'expected_at', not both");
        action->c_is_address = qualifier == EXPECTED_AT;
        return read_operand(node, &action->c, error);
    default:
        if (action->b.kind != OPERAND_NONE)
            return node_fail(node, error, "give 'value' or '%s', not both", qualifier_keys[qualifier]);
        action->b_is_attributes = qualifier == ATTRIBUTES;
        action->b_is_address = qualifier == VALUE_AT;
        return read_operand(node, &action->b, error);
    }
}

static bool read_qualifiers(RowReader *reader, const ActionKey *key, Action *action)
{
    for (Qualifier i = 0; i < QUALIFIER_COUNT; i++) {
        const Node *node = key->accepts & Q(i) ? node_get(reader->row, qualifier_keys[i]) : NULL;
        if (!node && key->needs & Q(i))
            return node_fail(reader->row, reader->error, "'%s' needs '%s' as well", key->key,
                             qualifier_keys[i]);
        if (node && !read_qualifier(reader, i, node, action))
            return false;
    }
    return true;
}

static bool add_action(RowReader *reader, const ActionKey *key, const Node *node)
{
    Action action = {.kind = key->kind, .node = node, .has_number = key->takes == TAKES_NUMBER};
    bool is_on = true;
    bool ok = false;
    switch (key->takes) {
    case TAKES_TRUE:
        ok = node_boolean(node, &is_on, reader->error);
        break;
    case TAKES_OPERANDS:
        ok = read_operand(node, &action.a, reader->error);
        break;
    case TAKES_NUMBER:
        ok = node_integer(node, &action.number, reader->error);
        break;
    case TAKES_ENDING:
        ok = read_ending(node, ENDING_ABRUPT + 1, &action.ending, reader->error);
        break;
    case TAKES_NAME:
    case TAKES_TYPES:
        ok = read_names(reader, node, key->takes == TAKES_TYPES, &action);
        break;
    }
    if (!ok || !read_qualifiers(reader, key, &action))
        return false;
    if (is_on)
        g_array_append_val(reader->actions, action);
    return true;
}

/* A list of operands, or a list of exceptions with their bases, gives one action for each. */
static bool add_actions(RowReader *reader, const ActionKey *key, const Node *node)
{
    bool is_list = node->kind == NODE_LIST && node->count > 0;
    if (!is_list ||
        !(key->takes == TAKES_OPERANDS || (key->takes == TAKES_TYPES && node->items[0]->kind == NODE_LIST)))
        return add_action(reader, key, node);
    for (guint i = 0; i < node->count; i++)
        if (!add_action(reader, key, node->items[i]))
            return false;
    return true;
}

static const ActionKey *find_action_key(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(action_keys); i++)
        if (strcmp(action_keys[i].key, name) == 0)
            return &action_keys[i];
    return NULL;
}

static bool fail_unknown_key(const Node *key, const char *const *own_keys, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (gsize i = 0; i < G_N_ELEMENTS(action_keys); i++)
        g_ptr_array_add(keys, (void *)action_keys[i].key);
    for (gsize i = 0; i < QUALIFIER_COUNT; i++)
        g_ptr_array_add(keys, (void *)qualifier_keys[i]);
    for (gsize i = 0; own_keys[i]; i++)
        g_ptr_array_add(keys, (void *)own_keys[i]);
    g_ptr_array_add(keys, NULL);
    return node_fail_unknown(key, "key", (const char *const *)keys->pdata, error);
}

static Qualifier find_qualifier(const char *name)
{
    Qualifier i = 0;
    while (i < QUALIFIER_COUNT && strcmp(qualifier_keys[i], name) != 0)
        i++;
    return i;
}

/* `own_keys` are those that are neither an action nor a qualifier. */
static bool check_keys(const Node *map, const char *const *own_keys, GError **error)
{
    for (guint i = 0; i < map->count; i++) {
        const char *name = map->keys[i]->text;
        if (!find_action_key(name) && find_qualifier(name) == QUALIFIER_COUNT &&
            !g_strv_contains(own_keys, name))
            return fail_unknown_key(map->keys[i], own_keys, error);
    }
    return true;
}

/* Passes any key but a qualifier that no action of the row accepts. */
static bool check_qualifier_is_used(const Node *row, const Node *key, GError **error)
{
    Qualifier qualifier = find_qualifier(key->text);
    if (qualifier == QUALIFIER_COUNT)
        return true;
    g_autoptr(GString) users = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(action_keys); i++) {
        if (!(action_keys[i].accepts & Q(qualifier)))
            continue;
        if (node_get(row, action_keys[i].key))
            return true;
        g_string_append_printf(users, "%s'%s'", users->len ? " or " : "", action_keys[i].key);
    }
    return node_fail(key, error, "'%s' has no effect without %s", key->text, users->str);
}

static bool add_all_actions(RowReader *reader)
{
    const Node *node = reader->row;
    for (guint i = 0; i < node->count; i++) {
        const ActionKey *key = find_action_key(node->keys[i]->text);
        if (key ? !add_actions(reader, key, node->items[i])
                : !check_qualifier_is_used(node, node->keys[i], reader->error))
            return false;
    }
    return true;
}

static bool read_test(const Node *node, ModelCase *test, GError **error)
{
    const Node *operand = node_get(node, "if");
    const Node *setting = node_get(node, "if_setting");
    const Node *number = node_get(node, "is");
    const Node *bits = node_get(node, "has_bits");
    if (operand && setting)
        return node_fail(setting, error, "give 'if' or 'if_setting', not both");
    if (number && bits)
        return node_fail(bits, error, "give 'is' or 'has_bits', not both");
    *test = (ModelCase){.is_setting = setting, .has_number = number || bits, .number_is_mask = bits};
    operand = operand ? operand : setting;
    number = number ? number : bits;
    if (!operand)
        return !number || node_fail(number, error, "this has no effect without 'if' or 'if_setting'");
    return read_operand(operand, &test->tested, error) &&
           (!number || node_integer(number, &test->number, error));
}

static bool read_cases(RowReader reader, const Node *list, Model *model)
{
    if (!node_expect(list, NODE_LIST, "a list of cases", reader.error))
        return false;
    ModelCase *cases = ARENA_NEW(reader.arena, ModelCase, list->count);
    for (guint i = 0; i < list->count; i++) {
        guint first = reader.actions->len;
        reader.row = list->items[i];
        if (i && cases[i - 1].tested.kind == OPERAND_NONE)
            return node_fail(reader.row, reader.error, "the case above has no test, so this one never fits");
        if (!node_expect(reader.row, NODE_MAP, "a case, such as 'if: 1'", reader.error) ||
            !check_keys(reader.row, case_keys, reader.error) ||
            !read_test(reader.row, &cases[i], reader.error) || !add_all_actions(&reader))
            return false;
        cases[i].first_action = first;
        cases[i].action_count = reader.actions->len - first;
    }
    model->cases = cases;
    model->case_count = list->count;
    return true;
}

static bool read_actions(const Node *node, Model *model, Arena *arena, GError **error)
{
    g_autoptr(GArray) actions = g_array_new(false, false, sizeof(Action));
    RowReader reader = {node, arena, actions, error};
    const Node *cases = node_get(node, "cases");
    if (!add_all_actions(&reader) || (cases && !read_cases(reader, cases, model)))
        return false;
    model->action_count = actions->len;
    model->actions = actions->len ? arena_copy(arena, actions->data, actions->len * sizeof(Action)) : NULL;
    return true;
}

static bool read_text(const Node *row, const char *key, const char **text, GError **error)
{
    const Node *node = node_get(row, key);
    *text = node ? node->text : NULL;
    return !node || node_expect(node, NODE_TEXT, "text", error);
}

static bool read_switch(const Node *row, const char *key, bool *value, GError **error)
{
    const Node *node = node_get(row, key);
    return !node || node_boolean(node, value, error);
}

static bool read_pattern(const Node *row, const char *key, guint flags, Pattern **pattern, GError **error)
{
    const Node *node = node_get(row, key);
    *pattern = node ? pattern_new(node, flags, error) : NULL;
    return !node || *pattern;
}

/* A row with no action has no other use than to replace the body. */
static bool leaves_rest(const Node *row, const Model *model)
{
    bool has_action = model->action_count;
    for (guint i = 0; i < row->count; i++)
        has_action |= find_action_key(row->keys[i]->text) != NULL;
    return has_action && !node_get(row, "follow_body") && !node_get(row, "overrides_body");
}

static bool read_model(const Node *node, bool is_builtin, Model *model, Arena *arena, GError **error)
{
    bool overrides_body = !is_builtin;
    if (!read_actions(node, model, arena, error) || !read_text(node, "because", &model->because, error) ||
        !read_text(node, "source", &model->source, error) ||
        !read_switch(node, "follow_body", &model->follow_body, error) ||
        !read_switch(node, "overrides_body", &overrides_body, error))
        return false;
    model->is_builtin = !overrides_body;
    model->is_users = !is_builtin;
    if (model->is_users && leaves_rest(node, model))
        model_leave_rest(model, arena);
    return true;
}

Row *row_read(const Node *node, bool is_builtin, Arena *arena, GError **error)
{
    Row *row = ARENA_NEW(arena, Row, 1);
    row->match = node_get(node, "match");
    if (node_expect(node, NODE_MAP, "a model, such as 'match: NAME'", error) &&
        check_keys(node, row_keys, error) &&
        (row->match || node_fail(node, error, "a model needs 'match', a pattern for its functions")) &&
        read_model(node, is_builtin, &row->model, arena, error) &&
        read_pattern(node, "match", PATTERN_WHOLE | (is_builtin ? 0 : PATTERN_HOT), &row->name, error) &&
        read_pattern(node, "signature", 0, &row->signature, error) &&
        read_pattern(node, "unless_signature", 0, &row->unless_signature, error))
        return row;
    row_clear(row);
    return NULL;
}

bool row_fits_signature(const Row *row, const char *signature)
{
    if (!signature)
        return true;
    return (!row->signature || pattern_matches(row->signature, signature)) &&
           !(row->unless_signature && pattern_matches(row->unless_signature, signature));
}

void row_clear(Row *row)
{
    pattern_free(row->name);
    pattern_free(row->signature);
    pattern_free(row->unless_signature);
}

const char *action_name(ActionKind kind)
{
    for (gsize i = 0; i < G_N_ELEMENTS(action_keys); i++)
        if (action_keys[i].kind == kind)
            return action_keys[i].key;
    g_assert_not_reached();
}

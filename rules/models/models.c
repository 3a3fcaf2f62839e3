/* Most names match no built-in row, so one pattern that joins them all turns those away. For the few hundred
 * names that pass it, the rows that match are found once and remembered. */
#include "rules/models/models.h"

#include "rules/models/aspects.h"
#include "rules/models/builtin.h"
#include "rules/models/row.h"

struct Models {
    Arena *arena;
    GPtrArray *user, *builtin; /* Row * */
    Pattern *any_builtin;
    GHashTable *builtin_by_name; /* name to GPtrArray of Row * */
    GString *last_miss;          /* the instances of a template come in a row, under one name */
};

static bool add_rows(Models *models, const Node *list, bool is_builtin, GError **error)
{
    GPtrArray *rows = is_builtin ? models->builtin : models->user;
    if (!node_expect(list, NODE_LIST, "a list of models, each starting with '- match:'", error))
        return false;
    if (rows->len + list->count > MODELS_MAX_ROWS)
        return node_fail(list, error, "more than %d models; join names with '|'", MODELS_MAX_ROWS);
    for (guint i = 0; i < list->count; i++) {
        Row *row = row_read(list->items[i], is_builtin, models->arena, error);
        if (!row)
            return false;
        g_ptr_array_add(rows, row);
    }
    return true;
}

static bool join_builtin_patterns(Models *models, GError **error)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    for (guint i = 0; i < models->builtin->len; i++) {
        const Row *row = models->builtin->pdata[i];
        g_string_append_printf(joined, "%s%s", i ? "|" : "", row->match->text);
    }
    Node *node = ARENA_NEW(models->arena, Node, 1);
    *node = (Node){
        .kind = NODE_TEXT, .file = "built-in models", .text = arena_string(models->arena, joined->str)};
    models->any_builtin = pattern_new(node, PATTERN_WHOLE | PATTERN_HOT, error);
    return models->any_builtin;
}

static bool add_builtin(Models *models, GError **error)
{
    for (const BuiltinFile *file = builtin_files; file->name; file++) {
        const Node *list = document_parse(file->name, file->text, strlen(file->text), models->arena, error);
        if (!list || !add_rows(models, list, true, error))
            return false;
    }
    return join_builtin_patterns(models, error);
}

Models *models_new(void)
{
    Models *models = g_new0(Models, 1);
    models->arena = arena_new();
    models->user = g_ptr_array_new_with_free_func((GDestroyNotify)row_clear);
    models->builtin = g_ptr_array_new_with_free_func((GDestroyNotify)row_clear);
    models->builtin_by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    models->last_miss = g_string_new(NULL);
    GError *error = NULL;
    if (!add_builtin(models, &error))
        g_error("%s", error->message);
    return models;
}

void models_free(Models *models)
{
    if (!models)
        return;
    g_hash_table_unref(models->builtin_by_name);
    g_string_free(models->last_miss, TRUE);
    pattern_free(models->any_builtin);
    g_ptr_array_unref(models->user);
    g_ptr_array_unref(models->builtin);
    arena_free(models->arena);
    g_free(models);
}

bool models_add(Models *models, const Node *list, GError **error)
{
    return add_rows(models, list, false, error);
}

const GPtrArray *models_user_rows(const Models *models)
{
    return models->user;
}

static const GPtrArray *builtin_rows_named(Models *models, const char *name)
{
    if (strcmp(name, models->last_miss->str) == 0)
        return NULL;
    GPtrArray *rows = g_hash_table_lookup(models->builtin_by_name, name);
    if (rows)
        return rows;
    if (!pattern_matches(models->any_builtin, name)) {
        g_string_assign(models->last_miss, name);
        return NULL;
    }
    rows = g_ptr_array_new();
    for (guint i = 0; i < models->builtin->len; i++) {
        Row *row = models->builtin->pdata[i];
        if (pattern_matches(row->name, name))
            g_ptr_array_add(rows, row);
    }
    g_hash_table_insert(models->builtin_by_name, g_strdup(name), rows);
    return rows;
}

const Model *models_find(Models *models, const char *name, const char *signature)
{
    for (guint i = 0; i < models->user->len; i++) {
        const Row *row = models->user->pdata[i];
        if (!row->model.is_about_throwing && pattern_matches(row->name, name) &&
            row_fits_signature(row, signature))
            return &row->model;
    }
    const GPtrArray *rows = builtin_rows_named(models, name);
    for (guint i = 0; rows && i < rows->len; i++) {
        const Row *row = rows->pdata[i];
        if (row_fits_signature(row, signature))
            return &row->model;
    }
    return NULL;
}

const Model *models_find_throwing(Models *models, const char *name, const char *signature)
{
    for (guint i = 0; i < models->user->len; i++) {
        const Row *row = models->user->pdata[i];
        if (model_speaks_of_throwing(&row->model) && pattern_matches(row->name, name) &&
            row_fits_signature(row, signature))
            return row->model.is_about_throwing ? &row->model : NULL;
    }
    return NULL;
}

bool models_check(const Models *models, GError **error)
{
    for (guint i = 0; i < models->user->len; i++) {
        const Row *row = models->user->pdata[i];
        if (!pattern_check(row->name, error) || !pattern_check(row->signature, error) ||
            !pattern_check(row->unless_signature, error))
            return false;
    }
    return pattern_check(models->any_builtin, error);
}

const Action *model_action(const Model *model, ActionKind kind)
{
    for (guint i = 0; model && i < model->action_count; i++)
        if (model->actions[i].kind == kind)
            return &model->actions[i];
    return NULL;
}

static bool action_is_about_blocking(ActionKind kind)
{
    return kind >= ACTION_BLOCK && kind <= ACTION_PAUSE;
}

bool action_only_records(ActionKind kind)
{
    switch (kind) {
    case ACTION_NEW_KEY:
    case ACTION_DELETE_KEY:
    case ACTION_SIGNAL_ACTION:
    case ACTION_KEEP_CALLBACK:
    case ACTION_DROP_CALLBACK:
    case ACTION_OPEN_LIBRARY:
    case ACTION_CLOSE_LIBRARY:
    case ACTION_NAME_LIBRARY:
        return true;
    default:
        return action_is_about_blocking(kind);
    }
}

static bool describes_call(ActionKind kind)
{
    switch (kind) {
    case ACTION_RELIABLE:
    case ACTION_COMPUTE:
    case ACTION_REPORT:
    case ACTION_REFER:
    case ACTION_JOIN_HELD:
    case ACTION_LANDING:
        return false;
    default:
        return !action_only_records(kind);
    }
}

bool model_is_about_blocking(const Model *model)
{
    for (guint i = 0; i < model->action_count; i++)
        if (!action_is_about_blocking(model->actions[i].kind))
            return false;
    return model->action_count > 0;
}

bool model_describes_call(const Model *model)
{
    for (guint i = 0; model && i < model->action_count; i++)
        if (describes_call(model->actions[i].kind))
            return true;
    return model && !model->action_count;
}

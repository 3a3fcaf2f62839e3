/* What a static holds before any code runs. It is known only if all of the initialiser is constant. */
#include "analyzer/extract/attributes.h"
#include "analyzer/extract/lower/lower.h"

enum { MAX_PRESETS = 128, MAX_NOTES = 1024 };

void presets_begin(Lowering *in, CXCursor declaration)
{
    CXType type = cursor_type(declaration);
    bool is_plain = type_is_reference(type) || type_element(type).kind != CXType_Record ||
                    clang_isPODType(type_element(type));
    in->presets = is_plain && !variable_is_replaceable(in->entities, declaration)
                      ? g_array_new(FALSE, FALSE, sizeof(DraftPreset))
                      : NULL;
}

void presets_abandon(Lowering *in)
{
    g_clear_pointer(&in->presets, g_array_unref);
}

/* False unless the address is a static, or a fixed part of one. */
static bool find_path(Lowering *in, ValueId address, Key *path)
{
    const DraftValue *at = DRAFT_VALUE(in->draft, address);
    gint64 index;
    *path = 0;
    if (at->value.kind == VALUE_FIELD && find_path(in, at->value.left, path))
        *path = path_to_field(*path, take_string(clang_getCursorSpelling(at->entity->cursor), in->arena));
    else if (at->value.kind == VALUE_ELEMENT && draft_is_constant(in->draft, at->value.right, &index) &&
             find_path(in, at->value.left, path))
        *path = path_to_element(*path, index);
    else
        return at->value.kind == VALUE_GLOBAL;
    return true;
}

static bool is_literal(Lowering *in, CXCursor expression)
{
    enum CXCursorKind kind = cursor_strip(expression, in->arena).kind;
    return kind == CXCursor_FloatingLiteral || kind == CXCursor_IntegerLiteral ||
           kind == CXCursor_StringLiteral;
}

/* False if the value may take code to compute. */
static bool describe(Lowering *in, ValueId value, DraftPreset *out)
{
    static const PresetKind kinds[VALUE_TYPED + 1] = {[VALUE_CONSTANT] = PRESET_CONSTANT,
                                                      [VALUE_STRING] = PRESET_STRING,
                                                      [VALUE_GLOBAL] = PRESET_GLOBAL,
                                                      [VALUE_FUNCTION] = PRESET_FUNCTION};
    const DraftValue *stored = DRAFT_VALUE(in->draft, value);
    Key path;
    out->preset.kind = kinds[stored->value.kind];
    if (out->preset.kind == PRESET_OPAQUE)
        return find_path(in, value, &path);
    out->preset.number = stored->value.number;
    out->target = stored->entity;
    return true;
}

void presets_note(Lowering *in, ValueId address, ValueId value, CXCursor expression, bool is_object)
{
    if (!in->presets)
        return;
    DraftPreset noted = {0};
    if (in->presets->len < MAX_NOTES && find_path(in, address, &noted.preset.path) &&
        ((!is_object && describe(in, value, &noted)) || is_literal(in, expression)))
        g_array_append_val(in->presets, noted);
    else
        presets_abandon(in);
}

static int compare_paths(gconstpointer left, gconstpointer right)
{
    Key a = ((const DraftPreset *)left)->preset.path;
    Key b = ((const DraftPreset *)right)->preset.path;
    return (a > b) - (a < b);
}

/* Sorts the presets and drops the zeros. False if a part is given twice, or too many are left. */
static bool tidy(GArray *presets)
{
    g_array_sort(presets, compare_paths);
    DraftPreset *at = (DraftPreset *)(void *)presets->data;
    for (guint i = 1; i < presets->len; i++)
        if (at[i].preset.path == at[i - 1].preset.path)
            return false;
    guint kept = 0;
    for (guint i = 0; i < presets->len; i++)
        if (at[i].preset.kind != PRESET_CONSTANT || at[i].preset.number)
            at[kept++] = at[i];
    g_array_set_size(presets, kept);
    return kept <= MAX_PRESETS;
}

void presets_end(Lowering *in, Entity *variable, guint32 first_op)
{
    for (guint32 i = first_op; i < in->draft->ops->len; i++) {
        const DraftOp *op = DRAFT_OP(in->draft, i);
        if (op->op.kind == OP_STORE)
            presets_note(in, op->op.target, op->op.value, op->at, op->op.flags & OP_OBJECT);
        else if (op->op.kind != OP_USE)
            presets_abandon(in);
    }
    GArray *presets = in->presets;
    variable->start = (Start){.flag = SYMBOL_UNSETTLED};
    if (presets && tidy(presets))
        variable->start =
            (Start){SYMBOL_PRESET, presets->len,
                    arena_copy(in->entities->arena, presets->data, presets->len * sizeof(DraftPreset))};
    presets_abandon(in);
}

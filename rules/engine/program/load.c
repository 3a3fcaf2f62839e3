/* From records to a Codebase. The outcome does not depend on the order of the records. */
#include "db/base/error.h"
#include "rules/engine/program/link.h"
#include "rules/engine/program/prefetch.h"

#include <string.h>

enum { AHEAD = 8 }; /* how many records before its turn one is prefetched */

static guint hash_key(gconstpointer key)
{
    return (guint) * (const Key *)key;
}

static guint hash_choice(gconstpointer data)
{
    const Function *choice = data;
    guint hash = choice->choice;
    for (guint i = 0; i < choice->target_count; i++)
        hash = hash * 31 + choice->targets[i]->index;
    return hash;
}

static gboolean same_choice(gconstpointer left, gconstpointer right)
{
    const Function *a = left;
    const Function *b = right;
    return a->choice == b->choice && a->target_count == b->target_count &&
           memcmp(a->targets, b->targets, a->target_count * sizeof(Function *)) == 0;
}

/* Units can see one symbol differently: a declaration here, a definition there. The fuller view wins. */
static bool says_more(const Symbol *a, const Symbol *b)
{
    if (a->link_count != b->link_count)
        return a->link_count > b->link_count;
    if (!a->owner != !b->owner || !a->type != !b->type)
        return !!a->owner + !!a->type > !!b->owner + !!b->type;
    int order = strcmp(a->attributes, b->attributes);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : strcmp(a->signature, b->signature);
    order = order ? order : strcmp(a->overload, b->overload);
    if (order)
        return order > 0;
    return a->file != b->file   ? a->file > b->file
           : a->line != b->line ? a->line < b->line
                                : a->column < b->column;
}

static bool presets_differ(const Symbol *a, const Symbol *b)
{
    if (!(a->flags & b->flags & SYMBOL_PRESET))
        return false;
    bool differ = a->preset_count != b->preset_count || a->rank != b->rank;
    for (guint i = 0; i < a->preset_count && !differ; i++)
        differ = a->presets[i].path != b->presets[i].path || a->presets[i].kind != b->presets[i].kind ||
                 a->presets[i].number != b->presets[i].number;
    return differ;
}

static void add_symbol(Codebase *codebase, const Symbol *symbol)
{
    gsize known = codebase->syms.count;
    Sym *sym = codebase_sym(codebase, symbol->key);
    sym->is_of_system |= (symbol->flags & SYMBOL_SYSTEM) != 0;
    if (codebase->syms.count > known) {
        sym->symbol = *symbol;
        g_ptr_array_add(codebase->sym_list, sym);
        return;
    }
    const guint32 only_if_all = SYMBOL_SYSTEM | SYMBOL_HIDDEN | SYMBOL_NORETURN;
    guint32 flags = ((sym->symbol.flags | symbol->flags) & ~only_if_all) |
                    (sym->symbol.flags & symbol->flags & only_if_all);
    flags |= presets_differ(symbol, &sym->symbol) ? SYMBOL_UNSETTLED : 0;
    Symbol defined = symbol->flags & SYMBOL_PRESET ? *symbol : sym->symbol;
    if (says_more(symbol, &sym->symbol))
        sym->symbol = *symbol;
    sym->symbol.flags = flags;
    sym->symbol.presets = defined.presets;
    sym->symbol.preset_count = defined.preset_count;
}

static void connect_symbol(Codebase *codebase, Sym *sym)
{
    const Symbol *symbol = &sym->symbol;
    if (symbol->flags & SYMBOL_MAY_THROW)
        sym->symbol.flags &= ~(guint32)SYMBOL_NOEXCEPT;
    sym->owner = symbol->owner ? codebase_sym(codebase, symbol->owner) : NULL;
    sym->type = symbol->type ? codebase_sym(codebase, symbol->type) : NULL;
    for (guint i = 0; i < symbol->link_count; i++)
        if (symbol->links[i].kind == LINK_BASE)
            list_push(codebase, &codebase_sym(codebase, symbol->links[i].key)->derived, sym);
    if (sym->owner && symbol->kind == SYMBOL_FUNCTION && g_str_has_suffix(symbol->name, "::operator()"))
        list_push(codebase, &sym->owner->call_operators, sym);
}

static void prefetch_record(const Codebase *codebase, guint index)
{
    if (index >= codebase->facts->record_count)
        return;
    const Record *record = &codebase->facts->records[index];
    prefetch_bytes(record->data, MIN(record->size, 4 * CACHE_LINE));
    prefetch(key_map_home(&codebase->syms, record->key));
}

static void note_call(const Function *function, const Op *op, Sym *callee, bool is_clean_up)
{
    callee->is_named_in_call |= !(op->flags & OP_VIRTUAL);
    if (is_clean_up || !(callee->symbol.flags & SYMBOL_CONSTRUCTOR) || !callee->owner)
        return;
    callee->owner->is_constructed |= !(op->flags & OP_PART);
    callee->owner->is_used |= callee->owner != function->sym->owner;
}

/* What a body says about its symbols, noted while it is in the processor's cache. */
static void note_uses(Codebase *codebase, Function *function)
{
    for (guint i = 0; i < function->body.key_count && function_is_project(function); i++)
        if (function->syms[i]->symbol.kind == SYMBOL_FIELD ||
            function->syms[i]->symbol.kind == SYMBOL_VARIABLE)
            list_push(codebase, &function->syms[i]->mentions, function);
    for (guint site = 0; site < function_site_count(function); site++) {
        const Op *op = function_site(function, site);
        const Value *value = &function->body.values[op->value];
        if (op->kind == OP_CALL && value->kind == VALUE_FUNCTION)
            note_call(function, op, function->syms[value->symbol], site >= function->body.op_count);
    }
}

static bool load_body(Codebase *codebase, guint record)
{
    Body body;
    if (!body_decode(&codebase->facts->records[record], &body, codebase->arena))
        return false;
    for (guint i = 0; i < body.key_count; i++)
        prefetch(key_map_home(&codebase->syms, body.keys[i]));
    Function *function = codebase_add_function(codebase, FUNCTION_BODY, codebase_sym(codebase, body.key));
    function->body = body;
    function->record = &codebase->facts->records[record];

    function->syms = ARENA_NEW(codebase->arena, Sym *, body.key_count);
    for (guint i = 0; i < body.key_count; i++)
        prefetch(function->syms[i] = codebase_sym(codebase, body.keys[i]));
    note_uses(codebase, function);
    codebase->by_record[record] = function;
    return true;
}

static bool load_symbols(Codebase *codebase)
{
    const Facts *facts = codebase->facts;
    Symbol symbol;
    for (guint i = 0; i < facts->record_count; i++) {
        prefetch_record(codebase, i + AHEAD);
        if (facts->records[i].kind != RECORD_SYMBOL)
            continue;
        if (!symbol_decode(&facts->records[i], &symbol, codebase->arena))
            return false;
        add_symbol(codebase, &symbol);
    }
    for (guint i = 0; i < codebase->sym_list->len; i++)
        connect_symbol(codebase, codebase->sym_list->pdata[i]);
    return true;
}

typedef struct {
    Key file;
    guint64 position, hash;
    guint record;
} SourceOrder;

static int compare_source_order(const void *left, const void *right)
{
    const SourceOrder *a = left;
    const SourceOrder *b = right;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    if (a->position != b->position)
        return a->position < b->position ? -1 : 1;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

static bool order_bodies(const Codebase *codebase, GArray *bodies)
{
    const Facts *facts = codebase->facts;
    Arena *scratch = arena_new();
    bool is_sound = true;
    for (guint i = 0; i < facts->record_count && is_sound; i++) {
        const Record *record = &facts->records[i];
        prefetch_record(codebase, i + AHEAD);
        Body body;
        arena_clear(scratch);
        is_sound = record->kind != RECORD_BODY || body_decode_head(record, &body, scratch);
        if (record->kind == RECORD_BODY && is_sound) {
            SourceOrder body_at = {body.keys[body.place.file],
                                   (guint64)body.place.line << 32 | body.place.column, record->hash, i};
            g_array_append_val(bodies, body_at);
        }
    }
    arena_free(scratch);
    g_array_sort(bodies, compare_source_order);
    return is_sound;
}

/* In source order, so that each pass over the functions also goes through memory in order. */
static bool load_bodies(Codebase *codebase)
{
    g_autoptr(GArray) bodies = g_array_new(FALSE, FALSE, sizeof(SourceOrder));
    if (!order_bodies(codebase, bodies))
        return false;
    const SourceOrder *body_at = (const SourceOrder *)(void *)bodies->data;
    for (guint i = 0; i < bodies->len; i++) {
        if (i + AHEAD < bodies->len) {
            prefetch(&codebase->facts->records[body_at[i + AHEAD].record]);
            prefetch_record(codebase, body_at[i + AHEAD / 2].record);
        }
        if (!load_body(codebase, body_at[i].record))
            return false;
    }
    codebase->body_count = codebase->functions->len;
    for (guint i = codebase->body_count; i-- > 0;) {
        Function *function = codebase->functions->pdata[i];
        function->next_definition = function->sym->definitions;
        function->sym->definitions = function;
        if (function->next_definition) {
            function->id = hash_mix(function->next_definition->id, 1);
            function->has_namesakes = function->next_definition->has_namesakes = true;
        }
    }
    return true;
}

Codebase *codebase_load(const Facts *facts, Models *models, const Imports *imports, GError **error)
{
    Codebase *codebase = g_new0(Codebase, 1);
    codebase->arena = arena_new();
    codebase->facts = facts;
    codebase->models = models;
    codebase->imports = imports;
    codebase->nodes = arena_new();
    codebase->syms = key_map_new(facts->record_count * 2 / 3);
    codebase->written = g_array_new(FALSE, FALSE, sizeof(Key));
    codebase->sym_list = g_ptr_array_new();
    codebase->functions = g_ptr_array_new();
    codebase->by_record = ARENA_NEW(codebase->arena, Function *, facts->record_count);
    codebase->choices = g_hash_table_new(hash_choice, same_choice);
    codebase->virtual_calls = g_hash_table_new(hash_key, g_int64_equal);
    if (!load_symbols(codebase) || !load_bodies(codebase)) {
        codebase_free(codebase);
        (void)FAIL(error,
                   "the database holds a damaged record; delete the database to parse everything again");
        return NULL;
    }
    link_programs(codebase);
    return codebase;
}

void codebase_free(Codebase *codebase)
{
    if (!codebase)
        return;
    for (guint i = 0; i < codebase->body_count; i++)
        g_clear_pointer(&((Function *)codebase->functions->pdata[i])->units, g_array_unref);
    program_sets_free(codebase->sets);
    key_map_clear(&codebase->syms);
    g_hash_table_unref(codebase->choices);
    g_hash_table_unref(codebase->virtual_calls);
    g_clear_pointer(&codebase->named_locks, g_hash_table_unref);
    g_array_unref(codebase->written);
    g_ptr_array_unref(codebase->sym_list);
    g_ptr_array_unref(codebase->functions);
    arena_free(codebase->nodes);
    arena_free(codebase->arena);
    g_free(codebase);
}

/* From records to a Program. The outcome does not depend on the order of the records. */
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
    if (order)
        return order > 0;
    return a->file != b->file   ? a->file > b->file
           : a->line != b->line ? a->line < b->line
                                : a->column < b->column;
}

static void add_symbol(Program *program, const Symbol *symbol)
{
    gsize known = program->syms.count;
    Sym *sym = program_sym(program, symbol->key);
    if (program->syms.count > known) {
        sym->symbol = *symbol;
        g_ptr_array_add(program->sym_list, sym);
        return;
    }
    const guint32 only_if_all = SYMBOL_SYSTEM | SYMBOL_HIDDEN | SYMBOL_NORETURN;
    guint32 flags = ((sym->symbol.flags | symbol->flags) & ~only_if_all) |
                    (sym->symbol.flags & symbol->flags & only_if_all);
    if (says_more(symbol, &sym->symbol))
        sym->symbol = *symbol;
    sym->symbol.flags = flags;
}

static void connect_symbol(Program *program, Sym *sym)
{
    const Symbol *symbol = &sym->symbol;
    if (symbol->flags & SYMBOL_MAY_THROW)
        sym->symbol.flags &= ~(guint32)SYMBOL_NOEXCEPT;
    sym->owner = symbol->owner ? program_sym(program, symbol->owner) : NULL;
    sym->type = symbol->type ? program_sym(program, symbol->type) : NULL;
    for (guint i = 0; i < symbol->link_count; i++)
        if (symbol->links[i].kind == LINK_BASE)
            list_push(program, &program_sym(program, symbol->links[i].key)->derived, sym);
    if (sym->owner && symbol->kind == SYMBOL_FUNCTION && g_str_has_suffix(symbol->name, "::operator()"))
        list_push(program, &sym->owner->call_operators, sym);
}

static void prefetch_record(const Program *program, guint index)
{
    if (index >= program->facts->record_count)
        return;
    const Record *record = &program->facts->records[index];
    prefetch_bytes(record->data, MIN(record->size, 4 * CACHE_LINE));
    prefetch(table_home(&program->syms, record->key));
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
static void note_uses(Program *program, Function *function)
{
    for (guint i = 0; i < function->body.key_count && function_is_project(function); i++)
        if (function->syms[i]->symbol.kind == SYMBOL_FIELD)
            list_push(program, &function->syms[i]->mentions, function);
    for (guint site = 0; site < function_site_count(function); site++) {
        const Op *op = function_site(function, site);
        const Value *value = &function->body.values[op->value];
        if (op->kind == OP_CALL && value->kind == VALUE_FUNCTION)
            note_call(function, op, function->syms[value->symbol], site >= function->body.op_count);
    }
}

static bool load_body(Program *program, guint record)
{
    Body body;
    if (!body_decode(&program->facts->records[record], &body, program->arena))
        return false;
    for (guint i = 0; i < body.key_count; i++)
        prefetch(table_home(&program->syms, body.keys[i]));
    Function *function = program_add_function(program, FUNCTION_BODY, program_sym(program, body.key));
    function->body = body;
    function->record_hash = program->facts->records[record].hash;

    function->syms = ARENA_NEW(program->arena, Sym *, body.key_count);
    for (guint i = 0; i < body.key_count; i++)
        prefetch(function->syms[i] = program_sym(program, body.keys[i]));
    note_uses(program, function);
    program->by_record[record] = function;
    return true;
}

static bool load_symbols(Program *program)
{
    const Facts *facts = program->facts;
    Symbol symbol;
    for (guint i = 0; i < facts->record_count; i++) {
        prefetch_record(program, i + AHEAD);
        if (facts->records[i].kind != RECORD_SYMBOL)
            continue;
        if (!symbol_decode(&facts->records[i], &symbol, program->arena))
            return false;
        add_symbol(program, &symbol);
    }
    for (guint i = 0; i < program->sym_list->len; i++)
        connect_symbol(program, program->sym_list->pdata[i]);
    return true;
}

typedef struct {
    Key file;
    guint64 position, hash;
    guint record;
} Rank;

static int compare_ranks(const void *left, const void *right)
{
    const Rank *a = left;
    const Rank *b = right;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    if (a->position != b->position)
        return a->position < b->position ? -1 : 1;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

static bool rank_bodies(const Program *program, GArray *ranks)
{
    const Facts *facts = program->facts;
    Arena *scratch = arena_new();
    bool is_sound = true;
    for (guint i = 0; i < facts->record_count && is_sound; i++) {
        const Record *record = &facts->records[i];
        prefetch_record(program, i + AHEAD);
        Body body;
        arena_clear(scratch);
        is_sound = record->kind != RECORD_BODY || body_decode_head(record, &body, scratch);
        if (record->kind == RECORD_BODY && is_sound) {
            Rank rank = {body.keys[body.place.file], (guint64)body.place.line << 32 | body.place.column,
                         record->hash, i};
            g_array_append_val(ranks, rank);
        }
    }
    arena_free(scratch);
    g_array_sort(ranks, compare_ranks);
    return is_sound;
}

/* In source order, so that each pass over the functions also goes through memory in order. */
static bool load_bodies(Program *program)
{
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(Rank));
    if (!rank_bodies(program, ranks))
        return false;
    const Rank *rank = (const Rank *)(void *)ranks->data;
    for (guint i = 0; i < ranks->len; i++) {
        if (i + AHEAD < ranks->len) {
            prefetch(&program->facts->records[rank[i + AHEAD].record]);
            prefetch_record(program, rank[i + AHEAD / 2].record);
        }
        if (!load_body(program, rank[i].record))
            return false;
    }
    program->body_count = program->functions->len;
    for (guint i = program->body_count; i-- > 0;) {
        Function *function = program->functions->pdata[i];
        function->next_definition = function->sym->definitions;
        function->sym->definitions = function;
        if (function->next_definition) {
            function->id = hash_mix(function->next_definition->id, 1);
            function->has_namesakes = function->next_definition->has_namesakes = true;
        }
    }
    return true;
}

Program *program_load(const Facts *facts, Models *models, const Imports *imports, GError **error)
{
    Program *program = g_new0(Program, 1);
    program->arena = arena_new();
    program->facts = facts;
    program->models = models;
    program->imports = imports;
    program->nodes = arena_new();
    program->syms = table_new(facts->record_count * 2 / 3);
    program->sym_list = g_ptr_array_new();
    program->functions = g_ptr_array_new();
    program->by_record = ARENA_NEW(program->arena, Function *, facts->record_count);
    program->choices = g_hash_table_new(hash_choice, same_choice);
    program->virtual_calls = g_hash_table_new(hash_key, g_int64_equal);
    if (!load_symbols(program) || !load_bodies(program)) {
        program_free(program);
        (void)FAIL(error,
                   "the database holds a damaged record; delete the database to parse everything again");
        return NULL;
    }
    link_programs(program);
    return program;
}

void program_free(Program *program)
{
    if (!program)
        return;
    for (guint i = 0; i < program->body_count; i++)
        g_clear_pointer(&((Function *)program->functions->pdata[i])->units, g_array_unref);
    program_sets_free(program->sets);
    table_clear(&program->syms);
    g_hash_table_unref(program->choices);
    g_hash_table_unref(program->virtual_calls);
    g_clear_pointer(&program->named_locks, g_hash_table_unref);
    g_ptr_array_unref(program->sym_list);
    g_ptr_array_unref(program->functions);
    arena_free(program->nodes);
    arena_free(program->arena);
    g_free(program);
}

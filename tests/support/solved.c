#include "tests/support/solved.h"

#include "rules/engine/solver/journal/journal.h"
#include "tests/support/source.h"
#include "tests/support/testing.h"

#include <string.h>

static const char prelude[] =
    "extern \"C\" {\n"
    "[[noreturn]] void exit(int);\n"
    "char *getenv(const char *);\n"
    "int pthread_mutex_lock(long *), pthread_mutex_unlock(long *), pthread_mutex_trylock(long *);\n"
    "}\n"
    "extern long a, b;\n";

static guint32 add_record(GArray *records, const Record *record)
{
    guint32 index = 0;
    while (index < records->len && g_array_index(records, Record, index).hash != record->hash)
        index++;
    if (index == records->len)
        g_array_append_vals(records, record, 1);
    return index;
}

static FactUnit add_unit(Solved *solved, const char *text)
{
    g_autofree char *source = g_strconcat(prelude, text, NULL);
    g_autofree char *name = g_strdup_printf("unit%u.cpp", solved->extractions->len);
    Extraction *extraction = extract_source(name, source);
    g_ptr_array_add(solved->extractions, extraction);
    guint32 *own = ARENA_NEW(solved->arena, guint32, extraction->records->len);
    for (guint i = 0; i < extraction->records->len; i++)
        own[i] = add_record(solved->records, &g_array_index(extraction->records, Record, i));
    return (FactUnit){.path = arena_string(solved->arena, name), .own = {own, extraction->records->len}};
}

Solved *solved_new(const char *const *texts, GBytes *earlier)
{
    Solved *solved = g_new0(Solved, 1);
    solved->arena = arena_new();
    solved->extractions = g_ptr_array_new_with_free_func((GDestroyNotify)extraction_free);
    solved->records = g_array_new(FALSE, FALSE, sizeof(Record));
    guint count = g_strv_length((char **)texts);
    FactUnit *units = ARENA_NEW(solved->arena, FactUnit, count);
    for (guint i = 0; i < count; i++)
        units[i] = add_unit(solved, texts[i]);
    solved->facts =
        (Facts){(const Record *)(void *)solved->records->data, solved->records->len, units, count};
    solved->models = models_new();
    solved->imports = imports_new(NULL, solved->models);
    solved->engine = engine_new(codebase_load(&solved->facts, solved->models, solved->imports, NULL), NULL,
                                (SolverOptions){.earlier = earlier, .tracks_orders = true, .asserts = true});
    return solved;
}

void solved_free(Solved *solved)
{
    Codebase *codebase = solved->engine->codebase;
    engine_free(solved->engine);
    codebase_free(codebase);
    imports_free(solved->imports);
    models_free(solved->models);
    g_array_unref(solved->records);
    g_ptr_array_unref(solved->extractions);
    arena_free(solved->arena);
    g_free(solved);
}

GBytes *solved_finish_journal(const Solved *solved, GBytes *earlier, Summaries *summaries)
{
    journal_finish(solved->engine->solver->journal, summaries);
    g_autoptr(GBytes) added = g_steal_pointer(&summaries->added);
    GByteArray *bytes = earlier ? g_bytes_unref_to_array(g_bytes_ref(earlier)) : g_byte_array_new();
    g_byte_array_append(bytes, g_bytes_get_data(added, NULL), (guint)g_bytes_get_size(added));
    return g_byte_array_free_to_bytes(bytes);
}

Function *solved_function(const Solved *solved, const char *name)
{
    const Codebase *codebase = solved->engine->codebase;
    guint i = 0;
    while (i < codebase->body_count &&
           strcmp(((Function *)codebase->functions->pdata[i])->sym->symbol.name, name) != 0)
        i++;
    assert_true(i < codebase->body_count);
    return codebase->functions->pdata[i];
}

Sym *solved_sym(const Solved *solved, const char *name)
{
    const GPtrArray *syms = solved->engine->codebase->sym_list;
    Sym *found = NULL;
    for (guint i = 0; i < syms->len; i++) {
        Sym *sym = syms->pdata[i];
        if (g_strcmp0(sym->symbol.name, name) == 0) {
            assert_null(found);
            found = sym;
        }
    }
    assert_non_null(found);
    return found;
}

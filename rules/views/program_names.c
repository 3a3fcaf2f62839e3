/* A program is known by its target, or else by the source of its main. */
#include "db/base/text.h"
#include "rules/engine/program/link.h"
#include "rules/views/drawing.h"

/* The number of the first program of the set from `from` on, or G_MAXUINT. */
static guint next_program(const Codebase *codebase, ProgramSet programs, guint from)
{
    gsize size;
    const guint8 *bits = g_bytes_get_data(programs_to_bits(codebase, programs), &size);
    while (from / 8 < size && !(bits[from / 8] >> from % 8 & 1))
        from += bits[from / 8] ? 1 : 8 - from % 8;
    return from / 8 < size ? from : G_MAXUINT;
}

GPtrArray *name_programs(const Codebase *codebase)
{
    GPtrArray *names = g_ptr_array_new();
    g_ptr_array_set_size(names, (gint)g_bytes_get_size(programs_to_bits(codebase, PROGRAMS_ALL)) * 8);
    for (guint i = 0; i < codebase->facts->unit_count; i++) {
        const FactUnit *unit = &codebase->facts->units[i];
        ProgramSet programs =
            link_unit_has_main(codebase, i) ? link_programs_of_unit(codebase, i) : PROGRAMS_NONE;
        for (guint k = 0; programs > PROGRAMS_NONE && (k = next_program(codebase, programs, k)) != G_MAXUINT;
             k++)
            names->pdata[k] = (char *)(unit->target ? unit->target : unit->path);
    }
    return names;
}

const char *drawing_programs(Drawing *drawing, ProgramSet programs)
{
    const char *known = g_hash_table_lookup(drawing->programs, GUINT_TO_POINTER(programs));
    if (known || programs <= PROGRAMS_NONE)
        return known;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint k = 0; (k = next_program(drawing->codebase, programs, k)) != G_MAXUINT; k++)
        if (drawing->program_names->pdata[k])
            g_ptr_array_add(names, drawing->program_names->pdata[k]);
    strings_sort(names);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++)
        if (!i || !g_str_equal(names->pdata[i], names->pdata[i - 1]))
            g_string_append_printf(text, "%s%s", i ? "," : "", (const char *)names->pdata[i]);
    known = graph_text(drawing->graph, text->str);
    g_hash_table_insert(drawing->programs, GUINT_TO_POINTER(programs), (void *)known);
    return known;
}

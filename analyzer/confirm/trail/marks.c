#include "analyzer/confirm/trail/marks.h"

#include <string.h>

struct Marks {
    Gdb *gdb;
    Stacks *stacks;
    GPtrArray *all;
};

static void mark_free(gpointer data)
{
    g_hash_table_unref(((Mark *)data)->addresses);
    g_free(data);
}

Marks *marks_new(Gdb *gdb, Stacks *stacks)
{
    Marks *marks = g_new(Marks, 1);
    *marks = (Marks){gdb, stacks, g_ptr_array_new_with_free_func(mark_free)};
    return marks;
}

void marks_free(Marks *marks)
{
    g_ptr_array_unref(marks->all);
    g_free(marks);
}

static void read_location(Marks *marks, Mark *mark, const json_t *location)
{
    guint64 address = mi_number(location, "addr");
    guint64 line = mi_number(location, "line");
    if (mark->file && !g_str_equal(stacks_file(marks->stacks, location), mark->file))
        return;
    mark->knows_file |= line != 0;
    if (!address || strstr(mi_text(location, "at"), "@plt") ||
        (mark->file && (line < mark->first_line || line > mark->last_line)))
        return;
    mark->has_code = true;
    g_hash_table_add(mark->addresses, GSIZE_TO_POINTER(address));
}

static void read_breakpoint(Marks *marks, Mark *mark, const json_t *breakpoint)
{
    const json_t *locations = json_object_get(breakpoint, "locations");
    g_hash_table_remove_all(mark->addresses);
    read_location(marks, mark, breakpoint);
    for (size_t i = 0; i < json_array_size(locations); i++)
        read_location(marks, mark, json_array_get(locations, i));
}

/* Takes the answer. */
static Mark *add_mark(Marks *marks, Mark wanted, json_t *answer)
{
    Mark *mark = g_memdup2(&wanted, sizeof wanted);
    mark->addresses = g_hash_table_new(NULL, NULL);
    mark->number = (guint)mi_number(json_object_get(answer, "bkpt"), "number");
    mark->is_on = true;
    read_breakpoint(marks, mark, json_object_get(answer, "bkpt"));
    json_decref(answer);
    g_ptr_array_add(marks->all, mark);
    return mark;
}

/* The folder in the debug information can be any, so gdb gets only the file's own name. */
Mark *mark_lines(Marks *marks, const char *file, guint first_line, guint last_line)
{
    g_autofree char *name = g_path_get_basename(file);
    g_autofree char *quoted = mi_quote(name);
    return add_mark(marks, (Mark){.file = file, .first_line = first_line, .last_line = last_line},
                    gdb_ask(marks->gdb, "-break-insert -f --source %s --line %u", quoted, first_line));
}

Mark *mark_function(Marks *marks, const char *name)
{
    g_autofree char *quoted = mi_quote(name);
    return add_mark(marks, (Mark){0},
                    gdb_ask(marks->gdb, "-break-insert -f --qualified --function %s", quoted));
}

Mark *mark_in_any_scope(Marks *marks, const char *name)
{
    g_autofree char *quoted = mi_quote(name);
    return add_mark(marks, (Mark){0}, gdb_ask(marks->gdb, "-break-insert -f --function %s", quoted));
}

Mark *mark_namesakes(Marks *marks, const char *name)
{
    return short_name(name) == name ? mark_function(marks, name) : mark_in_any_scope(marks, short_name(name));
}

void mark_switch(Marks *marks, Mark *mark, bool is_on)
{
    if (!mark || !mark->number || mark->is_on == is_on)
        return;
    mark->is_on = is_on;
    gdb_tell(marks->gdb, "-break-%s %u", is_on ? "enable" : "disable", mark->number);
}

bool mark_is_at(const Mark *mark, guint64 address)
{
    return mark && mark->is_on && g_hash_table_contains(mark->addresses, GSIZE_TO_POINTER(address));
}

void marks_update(Marks *marks, const json_t *event)
{
    const json_t *breakpoint = json_object_get(event, "bkpt");
    for (guint i = 0; breakpoint && i < marks->all->len; i++)
        if (((Mark *)marks->all->pdata[i])->number == mi_number(breakpoint, "number"))
            read_breakpoint(marks, marks->all->pdata[i], breakpoint);
}

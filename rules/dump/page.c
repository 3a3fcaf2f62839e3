/* Lines, lists, and the names that all parts of a dump share. */
#include "rules/dump/page.h"

GString *page_list(Page *page)
{
    GString *list = g_string_new(NULL);
    g_ptr_array_add(page->texts, list);
    return list;
}

const char *page_text(Page *page, const char *format, ...)
{
    GString *text = page_list(page);
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(text, format, arguments);
    va_end(arguments);
    return text->str;
}

void page_line(Page *page, guint depth, const char *format, ...)
{
    GString *line = g_string_new(NULL);
    g_string_append_printf(line, "%*s", (int)depth * 2, "");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(line, format, arguments);
    va_end(arguments);
    g_ptr_array_add(page->lines, g_string_free(line, FALSE));
}

void page_item(Page *page, guint depth, const char *label, const char *text)
{
    if (*text)
        page_line(page, depth, "%s: %s", label, text);
}

void page_add(GString *list, const char *item)
{
    if (*item)
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", item);
}

const char *page_flags(Page *page, guint32 flags, const FlagName *names)
{
    GString *list = page_list(page);
    for (; names->name; names++)
        if (flags & names->bit)
            page_add(list, names->name);
    return list->str;
}

const char *spell_place(Page *page, const Function *function, const Op *op)
{
    Place place = op ? op->place : function->body.place;
    return page_text(page, "%s:%u", function_file(function, place.file), place.line);
}

const char *spell_function(Page *page, const Function *function)
{
    static const char *const choices[] = {[CHOICE_LINKER] = "definitions",
                                          [CHOICE_VIRTUAL] = "overriders",
                                          [CHOICE_POINTER] = "functions",
                                          [CHOICE_FUNCTOR] = "call operators"};
    if (function->sym)
        return function->sym->symbol.name;
    if (function->target_count == 1)
        return spell_function(page, function->targets[0]);
    return page_text(page, "one of %u %s", function->target_count, choices[function->choice]);
}

const char *spell_local(Page *page, const Function *function, gint64 local)
{
    if (local == RETURN_LOCAL)
        return "result";
    return page_text(page, "%s%" G_GINT64_FORMAT,
                     local < function->body.parameter_count ? "parameter" : "local", local);
}

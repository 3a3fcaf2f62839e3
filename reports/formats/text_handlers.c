/* The text of `exitlint handlers`. */
#include "reports/formats/render.h"
#include "reports/story.h"
#include "reports/terminal.h"

#include <string.h>

enum { EXITS_OF_A_LOCK = 5, LIMITATIONS_SHOWN = 5 };

/* An answer is only as good as the analysis behind it. The caller warns of units that were not analysed. */
static void put_caveat(const Terminal *terminal)
{
    const GPtrArray *limitations = terminal->report->results->limitations;
    if (limitations->len)
        g_string_append(terminal->out, "\nThis may not be all:\n");
    for (guint i = 0; i < MIN(limitations->len, LIMITATIONS_SHOWN); i++) {
        g_autofree char *text = story_sentence(terminal->report, limitations->pdata[i]);
        terminal_put_note(terminal, "limited", text);
    }
    if (limitations->len > LIMITATIONS_SHOWN)
        g_string_append_printf(terminal->out, "  and %u more\n", limitations->len - LIMITATIONS_SHOWN);
}

/* Ends the line with the place, if there is one. */
static void end_with_place(const Terminal *terminal, const Location *at)
{
    g_autoptr(GString) place = g_string_new(NULL);
    append_place(place, terminal->report, at);
    if (place->len)
        g_string_append(terminal->out, "  ");
    terminal_put(terminal, STYLE_DIM, place->str);
    g_string_append_c(terminal->out, '\n');
}

static void put_exit(const Terminal *terminal, const Step *step)
{
    g_string_append(terminal->out, "          ");
    terminal_put(terminal, STYLE_ERROR, "held at exit:");
    g_string_append_c(terminal->out, ' ');
    if (step->function && !(step->text && strstr(step->text, step->function))) {
        terminal_put(terminal, STYLE_PLAIN, step->function);
        g_string_append_c(terminal->out, ' ');
    }
    terminal_put(terminal, STYLE_PLAIN, step->text);
    end_with_place(terminal, &step->at);
}

static void put_lock(const Terminal *terminal, const HandlerLock *lock)
{
    g_string_append(terminal->out, "        locks '");
    terminal_put(terminal, STYLE_PLAIN, lock->lock);
    g_string_append_c(terminal->out, '\'');
    end_with_place(terminal, &lock->taken_at);
    for (guint i = 0; i < MIN(lock->exits->len, EXITS_OF_A_LOCK); i++)
        put_exit(terminal, lock->exits->pdata[i]);
    if (lock->exits->len > EXITS_OF_A_LOCK)
        g_string_append_printf(terminal->out, "          and %u more\n", lock->exits->len - EXITS_OF_A_LOCK);
}

static void put_handler(const Terminal *terminal, const Handler *handler, guint number)
{
    g_string_append_printf(terminal->out, "%4u. ", number);
    terminal_put(terminal, STYLE_BOLD, handler->name);
    g_string_append(terminal->out, " (");
    terminal_put(terminal, STYLE_LABEL, handler->phase);
    g_string_append_c(terminal->out, ')');
    end_with_place(terminal, &handler->at);
    for (guint i = 0; i < handler->locks->len; i++)
        put_lock(terminal, handler->locks->pdata[i]);
    for (guint i = 0; handler->waits && i < handler->waits->len; i++) {
        const Step *wait = handler->waits->pdata[i];
        g_string_append(terminal->out, "        ");
        terminal_put(terminal, STYLE_PLAIN, wait->text);
        end_with_place(terminal, &wait->at);
    }
}

/* Returns how many handlers that ending has. */
static guint put_ending(const Terminal *terminal, bool quick)
{
    const GPtrArray *handlers = terminal->report->results->handlers;
    guint count = 0;
    for (guint i = 0; i < handlers->len; i++) {
        const Handler *handler = handlers->pdata[i];
        if ((g_strcmp0(handler->phase, "quick_exit") == 0) != quick)
            continue;
        if (!count)
            g_string_append_printf(terminal->out, "%s%s() runs these, in this order as far as it is known:\n",
                                   terminal->out->len ? "\n" : "", quick ? "quick_exit" : "exit");
        put_handler(terminal, handler, ++count);
    }
    return count;
}

GString *report_handlers(const Report *report)
{
    const Terminal terminal = {g_string_new(NULL), report, NULL};
    guint count = put_ending(&terminal, false);
    count += put_ending(&terminal, true);
    guint others = report->results->narrowed_count;
    if (others)
        g_string_append_printf(terminal.out, "%s%u %sexit handler%s left out by --locks or --waits.\n",
                               count ? "\n" : "", others, count ? "more " : "",
                               others == 1 ? " is" : "s are");
    else if (!count)
        g_string_append(terminal.out, "No exit handlers were found.\n");
    put_caveat(&terminal);
    return terminal.out;
}

#include "reports/hang/hang_words.h"

enum { THREADS_NAMED = 4 };

static const char *id_of(const HangThread *thread, guint index)
{
    const char *id = ((const StackThread *)thread->alike->pdata[index])->id;
    return id ? id : "?";
}

char *hang_thread_name(const HangThread *thread)
{
    const StackThread *first = thread->alike->pdata[0];
    guint count = thread->alike->len;
    if (count == 1 && !first->id)
        return g_strdup("the thread");
    if (count == 1)
        return g_strdup_printf(first->name ? "thread %s \"%s\"" : "thread %s%s", first->id,
                               first->name ? first->name : "");
    GString *name = g_string_new("threads");
    guint named = count > THREADS_NAMED ? THREADS_NAMED - 1 : count;
    for (guint i = 0; i < named; i++)
        g_string_append_printf(name, "%s %s", !i ? "" : i + 1 == count ? " and" : ",", id_of(thread, i));
    if (named < count)
        g_string_append_printf(name, " and %u more", count - named);
    return g_string_free(name, FALSE);
}

char *hang_wait_text(const HangWait *wait, bool is_plural)
{
    const char *verb = is_plural ? "wait" : "waits";
    const char *quote = wait->subject && g_str_has_prefix(wait->subject, "the loader") ? "" : "'";
    switch (wait->kind) {
    case WAIT_LOCK:
        return wait->subject ? g_strdup_printf("%s for %s%s%s", verb, quote, wait->subject, quote)
                             : g_strdup_printf("%s for a lock that is not known", verb);
    case WAIT_JOIN:
        return wait->subject ? g_strdup_printf("%s to join the thread that runs %s", verb, wait->subject)
                             : g_strdup_printf("%s to join a thread", verb);
    case WAIT_CONDITION:
        return wait->subject ? g_strdup_printf("%s on the condition '%s'", verb, wait->subject)
                             : g_strdup_printf("%s on a condition", verb);
    case WAIT_UNKNOWN:
        return g_strdup_printf("%s for something that is not known", verb);
    default:
        return NULL;
    }
}

static void append_frame(GString *out, const char *word, const HangFrame *frame)
{
    if (frame && frame->printed)
        g_string_append_printf(out, " %s frame #%u, %s", word, frame->printed->number, frame->function);
    else if (frame && frame->within)
        g_string_append_printf(out, " in %s, within frame #%u", frame->function, frame->within->number);
    else if (frame)
        g_string_append_printf(out, " in %s, which has no frame", frame->function);
}

static void append_other(GString *out, const HangThread *thread)
{
    const HangWait *wait = &thread->wait;
    g_autofree char *other = hang_thread_name(wait->other);
    const char *one = wait->other->alike->len > 1 ? "one of " : "";
    if (wait->kind != WAIT_LOCK)
        g_string_append_printf(out, ", which is %s%s", one, other);
    else if (wait->is_own)
        g_string_append(out, thread->alike->len > 1 ? ", which one of them holds itself"
                                                    : ", which it holds itself");
    else if (wait->other == thread)
        g_string_append(out, ", which another of them holds");
    else
        g_string_append_printf(out, ", which %s%s holds", one, other);
    append_frame(out, "in", wait->hold ? wait->hold->frame : NULL);
}

/* The innermost function of the project, or else the innermost that the graph lacks. */
static const HangFrame *whereabouts(const HangThread *thread)
{
    const HangFrame *named = NULL;
    for (guint i = 0; i < thread->frames->len; i++) {
        const HangFrame *frame = thread->frames->pdata[i];
        if (frame->mapping == MAPPING_PROJECT)
            return frame;
        named = named || frame->mapping != MAPPING_UNKNOWN ? named : frame;
    }
    return named;
}

char *hang_thread_doing(const HangThread *thread)
{
    bool is_plural = thread->alike->len > 1;
    g_autofree char *wait = hang_wait_text(&thread->wait, is_plural);
    GString *out = g_string_new(wait);
    if (thread->is_terminating && !wait)
        g_string_append_printf(out, "%s the process with std::terminate", is_plural ? "end" : "ends");
    else if (!wait)
        g_string_append_printf(out, "%s for no lock, thread or condition that is known",
                               is_plural ? "wait" : "waits");
    if (thread->wait.other) {
        append_other(out, thread);
    } else if (thread->wait.kind == WAIT_LOCK && thread->wait.subject) {
        g_string_append(out, ", which no frame is known to hold");
    } else if (whereabouts(thread)) {
        g_string_append_c(out, ',');
        append_frame(out, thread->wait.kind && thread->wait.frame != whereabouts(thread) ? "under" : "in",
                     whereabouts(thread));
    }
    return g_string_free(out, FALSE);
}

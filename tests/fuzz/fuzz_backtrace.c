/* Any bytes as a bug report with a backtrace. */
#include "analyzer/backtrace/reader.h"

static bool is_text(const char *text)
{
    return !text || (*text && g_utf8_validate(text, -1, NULL));
}

static void check_thread(const StackThread *thread)
{
    g_assert(thread->frames->len && is_text(thread->id) && is_text(thread->name));
    const StackFrame *last = NULL;
    for (guint i = 0; i < thread->frames->len; i++) {
        const StackFrame *frame = thread->frames->pdata[i];
        g_assert(is_text(frame->function) && is_text(frame->object) && is_text(frame->file) &&
                 is_text(frame->module));
        g_assert((frame->file || !frame->line) && (!last || last->number < frame->number));
        last = frame;
    }
}

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Backtrace) backtrace = backtrace_parse((const char *)data, size, "input", &error);
    g_assert(backtrace ? backtrace->threads->len && !error : error != NULL);
    for (guint i = 0; backtrace && i < backtrace->threads->len; i++)
        check_thread(backtrace->threads->pdata[i]);
    return 0;
}

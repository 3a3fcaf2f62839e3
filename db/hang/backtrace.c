#include "db/hang/backtrace.h"

void stack_frame_free(StackFrame *frame)
{
    if (!frame)
        return;
    g_free(frame->function);
    g_free(frame->object);
    g_free(frame->file);
    g_free(frame->module);
    g_free(frame);
}

StackThread *stack_thread_new(void)
{
    StackThread *thread = g_new0(StackThread, 1);
    thread->frames = g_ptr_array_new_with_free_func((GDestroyNotify)stack_frame_free);
    return thread;
}

void stack_thread_free(StackThread *thread)
{
    g_free(thread->id);
    g_free(thread->name);
    g_ptr_array_unref(thread->frames);
    g_free(thread);
}

Backtrace *backtrace_new(void)
{
    Backtrace *backtrace = g_new(Backtrace, 1);
    backtrace->threads = g_ptr_array_new_with_free_func((GDestroyNotify)stack_thread_free);
    return backtrace;
}

void backtrace_free(Backtrace *backtrace)
{
    g_ptr_array_unref(backtrace->threads);
    g_free(backtrace);
}

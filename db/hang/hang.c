#include "db/hang/hang.h"

static void frame_free(gpointer data)
{
    HangFrame *frame = data;
    g_free(frame->function);
    g_free(frame->at.file);
    g_free(frame);
}

static void hold_free(gpointer data)
{
    HangHold *hold = data;
    g_free(hold->lock);
    g_free(hold->taken_at.file);
    g_free(hold);
}

static void thread_free(gpointer data)
{
    HangThread *thread = data;
    g_ptr_array_unref(thread->alike);
    g_ptr_array_unref(thread->frames);
    g_ptr_array_unref(thread->holds);
    g_ptr_array_unref(thread->assumptions);
    g_free(thread->wait.subject);
    g_free(thread);
}

Hang *hang_new(void)
{
    Hang *hang = g_new(Hang, 1);
    *hang = (Hang){g_ptr_array_new_with_free_func(thread_free), g_array_new(FALSE, FALSE, sizeof(HangMatch)),
                   g_ptr_array_new_with_free_func(g_free)};
    return hang;
}

void hang_free(Hang *hang)
{
    g_ptr_array_unref(hang->threads);
    g_array_unref(hang->matches);
    g_ptr_array_unref(hang->limitations);
    g_free(hang);
}

HangThread *hang_add_thread(Hang *hang)
{
    HangThread *thread = g_new(HangThread, 1);
    *thread = (HangThread){.alike = g_ptr_array_new(),
                           .frames = g_ptr_array_new_with_free_func(frame_free),
                           .holds = g_ptr_array_new_with_free_func(hold_free),
                           .assumptions = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(hang->threads, thread);
    return thread;
}

HangFrame *hang_thread_add_frame(HangThread *thread)
{
    HangFrame *frame = g_new0(HangFrame, 1);
    g_ptr_array_add(thread->frames, frame);
    return frame;
}

HangHold *hang_thread_add_hold(HangThread *thread)
{
    HangHold *hold = g_new0(HangHold, 1);
    g_ptr_array_add(thread->holds, hold);
    return hold;
}

guint hang_count_frames(const Hang *hang, Mapping mapping)
{
    guint count = 0;
    for (guint i = 0; i < hang->threads->len; i++) {
        const HangThread *thread = hang->threads->pdata[i];
        for (guint k = 0; k < thread->frames->len; k++)
            count +=
                ((const HangFrame *)thread->frames->pdata[k])->mapping == mapping ? thread->alike->len : 0;
    }
    return count;
}

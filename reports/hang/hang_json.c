/* docs/backtraces.md describes the fields. */
#include "reports/hang/hang_report.h"

#include "db/results/results_json.h"
#include "reports/escape/defuse.h"
#include "reports/escape/printable.h"
#include "reports/hang/hang_words.h"

static const char *const mapping_names[] = {[MAPPING_PROJECT] = "project",
                                            [MAPPING_INFERRED] = "inferred",
                                            [MAPPING_OUTSIDE] = "outside",
                                            [MAPPING_UNKNOWN] = "unknown",
                                            [MAPPING_NO_SYMBOL] = "no-symbol"};

static json_t *place_json(const char *file, guint line)
{
    return file ? json_pack("{so sI}", "file", utf8_or_null(file), "line", (json_int_t)line) : json_null();
}

static json_t *number_json(const StackFrame *frame)
{
    return frame ? json_integer(frame->number) : json_null();
}

static json_t *frame_json(const HangFrame *frame)
{
    static const char *const kinds[] = {
        [STACK_FRAME_CALL] = "call", [STACK_FRAME_SIGNAL] = "signal", [STACK_FRAME_DEBUGGER] = "debugger"};
    const StackFrame *printed = frame->printed;
    json_t *own =
        printed ? json_pack("{ss so so so}", "kind", kinds[printed->kind], "function",
                            utf8_or_null(printed->function), "location",
                            place_json(printed->file, printed->line), "module", utf8_or_null(printed->module))
                : json_null();
    return json_pack("{so ss so so so}", "number", number_json(printed), "mapping",
                     mapping_names[frame->mapping], "function", utf8_or_null(frame->function), "location",
                     place_json(frame->at.file, frame->at.line), "printed", own);
}

static void add_frame_fields(json_t *object, const HangFrame *frame)
{
    json_object_set_new(object, "frame", number_json(frame ? frame->within : NULL));
    json_object_set_new(object, "function", utf8_or_null(frame ? frame->function : NULL));
}

static json_t *hold_json(const HangHold *hold)
{
    json_t *object = json_pack("{so so}", "lock", utf8_or_null(hold->lock), "taken_location",
                               place_json(hold->taken_at.file, hold->taken_at.line));
    add_frame_fields(object, hold->frame);
    return object;
}

static json_t *id_json(const HangThread *thread, guint index)
{
    return utf8_or_null(((const StackThread *)thread->alike->pdata[index])->id);
}

static json_t *holder_json(const HangThread *thread)
{
    const HangWait *wait = &thread->wait;
    if (!wait->hold)
        return json_null();
    json_t *object = hold_json(wait->hold);
    json_object_set_new(object, "thread", id_json(wait->other, wait->other == thread && !wait->is_own));
    json_object_set_new(object, "is_same_thread", json_boolean(wait->is_own));
    return object;
}

static json_t *wait_json(const HangThread *thread)
{
    static const char *const kinds[] = {[WAIT_LOCK] = "lock",
                                        [WAIT_JOIN] = "join",
                                        [WAIT_CONDITION] = "condition",
                                        [WAIT_UNKNOWN] = "unknown"};
    const HangWait *wait = &thread->wait;
    if (!wait->kind)
        return json_null();
    json_t *object =
        json_pack("{ss so so so}", "kind", kinds[wait->kind], "subject", utf8_or_null(wait->subject),
                  "holder", holder_json(thread), "joined",
                  wait->other && wait->kind == WAIT_JOIN ? id_json(wait->other, 0) : json_null());
    add_frame_fields(object, wait->frame);
    return object;
}

static json_t *thread_json(const HangThread *thread)
{
    const StackThread *first = thread->alike->pdata[0];
    g_autofree char *doing = hang_thread_doing(thread);
    json_t *alike = json_array();
    json_t *frames = json_array();
    json_t *holds = json_array();
    for (guint i = 1; i < thread->alike->len; i++)
        json_array_append_new(alike, id_json(thread, i));
    for (guint i = 0; i < thread->frames->len; i++)
        json_array_append_new(frames, frame_json(thread->frames->pdata[i]));
    for (guint i = 0; i < thread->holds->len; i++)
        json_array_append_new(holds, hold_json(thread->holds->pdata[i]));
    return json_pack(
        "{so so so so so sb sb sb so so so so}", "id", id_json(thread, 0), "name", utf8_or_null(first->name),
        "lwp", first->system_id ? json_integer((json_int_t)first->system_id) : json_null(), "alike", alike,
        "text", utf8_or_null(doing), "is_deadlocked", thread->is_deadlocked, "is_exiting", thread->is_exiting,
        "is_terminating", thread->is_terminating, "waits", wait_json(thread), "holds", holds, "assumptions",
        printable_json_list(thread->assumptions), "frames", frames);
}

static json_t *match_json(const HangMatch *match)
{
    return json_pack("{so so so sb}", "rule", utf8_or_null(match->finding->rule), "fingerprint",
                     utf8_or_null(match->finding->fingerprint), "thread", id_json(match->thread, 0),
                     "is_guess", match->is_guess);
}

GString *report_hang_json(const Report *report)
{
    const Hang *hang = report->hang;
    g_autoptr(GPtrArray) findings = g_ptr_array_new();
    json_t *threads = json_array();
    json_t *matches = json_array();
    json_t *counts = json_object();
    for (guint i = 0; i < hang->threads->len; i++)
        json_array_append_new(threads, thread_json(hang->threads->pdata[i]));
    for (guint i = 0; i < hang->matches->len; i++) {
        const HangMatch *match = &g_array_index(hang->matches, HangMatch, i);
        json_array_append_new(matches, match_json(match));
        g_ptr_array_add(findings, (void *)match->finding);
    }
    for (Mapping mapping = 0; mapping < G_N_ELEMENTS(mapping_names); mapping++)
        json_object_set_new(counts, mapping_names[mapping], json_integer(hang_count_frames(hang, mapping)));
    g_autoptr(json_t) head =
        json_pack("{si s{ss ss} so so so so}", "version", RESULTS_JSON_VERSION, "tool", "name", "exitlint",
                  "version", EXITLINT_VERSION, "frame_counts", counts, "threads", threads, "limitations",
                  printable_json_list(hang->limitations), "matches", matches);
    GString *out = g_string_new(NULL);
    findings_append_json(out, head, findings, &(JsonStyle){.is_indented = true});
    defuse_json(out);
    return g_string_append_c(out, '\n');
}

/* Results to JSON text. They are written as they are walked: a tree of a large project's findings would cost
 * more than the rest of a run after an edit. */
#include "db/base/text.h"
#include "db/results/left_out.h"
#include "db/results/results_json.h"

#include <string.h>

typedef struct {
    GString *out;
    const JsonStyle *style;
    guint depth;
    bool is_first; /* in its list or object */
    bool is_brief;
} Writer;

static void put_line(Writer *writer)
{
    if (!writer->style->is_indented)
        return;
    g_string_append_c(writer->out, '\n');
    for (guint i = 0; i < 2 * writer->depth; i++)
        g_string_append_c(writer->out, ' ');
}

/* `key` is NULL in a list. */
static void put_key(Writer *writer, const char *key)
{
    if (!writer->is_first)
        g_string_append_c(writer->out, ',');
    writer->is_first = false;
    put_line(writer);
    if (!key)
        return;
    g_string_append_c(writer->out, '"');
    g_string_append(writer->out, key);
    g_string_append_c(writer->out, '"');
    g_string_append_c(writer->out, ':');
    if (writer->style->is_indented)
        g_string_append_c(writer->out, ' ');
}

static void put_word(Writer *writer, const char *key, const char *word)
{
    put_key(writer, key);
    g_string_append(writer->out, word);
}

static void put_flag(Writer *writer, const char *key, bool flag)
{
    put_word(writer, key, flag ? "true" : "false");
}

static void put_digits(GString *out, guint number)
{
    if (number >= 10)
        put_digits(out, number / 10);
    g_string_append_c(out, (char)('0' + number % 10));
}

static void put_number(Writer *writer, const char *key, guint number)
{
    put_key(writer, key);
    put_digits(writer->out, number);
}

static bool is_plain(char byte)
{
    return (guchar)byte >= ' ' && (guchar)byte < 0x80 && byte != '"' && byte != '\\';
}

static void put_escaped(GString *out, const char *text)
{
    g_autofree char *valid = text_hide_stray_bytes(text);
    g_autoptr(json_t) string = json_string(valid);
    append_json(out, string, JSON_ENCODE_ANY);
}

static void put_string(Writer *writer, const char *key, const char *text)
{
    if (!text) {
        put_word(writer, key, "null");
        return;
    }
    put_key(writer, key);
    const char *end = text;
    while (is_plain(*end))
        end++;
    if (*end) {
        put_escaped(writer->out, text);
        return;
    }
    g_string_append_c(writer->out, '"');
    g_string_append_len(writer->out, text, end - text);
    g_string_append_c(writer->out, '"');
}

static void begin(Writer *writer, const char *key, char bracket)
{
    put_key(writer, key);
    g_string_append_c(writer->out, bracket);
    writer->depth++;
    writer->is_first = true;
}

static void end(Writer *writer, char bracket)
{
    writer->depth--;
    if (!writer->is_first)
        put_line(writer);
    writer->is_first = false;
    g_string_append_c(writer->out, bracket);
}

static void put_texts(Writer *writer, const char *key, const GPtrArray *texts)
{
    begin(writer, key, '[');
    for (guint i = 0; i < texts->len; i++)
        put_string(writer, NULL, texts->pdata[i]);
    end(writer, ']');
}

static void put_objects(Writer *writer, const char *key, const GPtrArray *items,
                        void (*put_fields)(Writer *, gconstpointer))
{
    begin(writer, key, '[');
    for (guint i = 0; i < items->len; i++) {
        begin(writer, NULL, '{');
        put_fields(writer, items->pdata[i]);
        end(writer, '}');
    }
    end(writer, ']');
}

static void put_location(Writer *writer, const char *key, const Location *at)
{
    if (!at->file) {
        put_word(writer, key, "null");
        return;
    }
    begin(writer, key, '{');
    put_string(writer, "file", at->file);
    put_number(writer, "line", at->line);
    put_number(writer, "column", at->column);
    put_number(writer, "width", at->width);
    if (writer->style->character)
        put_number(writer, "character", writer->style->character(at, writer->style->data));
    end(writer, '}');
}

static void put_step(Writer *writer, gconstpointer item)
{
    const Step *step = item;
    put_location(writer, "location", &step->at);
    put_string(writer, "text", step->text);
    put_string(writer, "function", step->function);
    put_number(writer, "first_line", step->first_line);
    put_number(writer, "last_line", step->last_line);
    put_flag(writer, "in_system_header", step->in_system_header);
    if (step->kind == STEP_OTHER)
        return;
    put_string(writer, "kind", step_kind_name(step->kind));
    if (step->callee)
        put_string(writer, "callee", step->callee);
    if (step->subject)
        put_string(writer, "subject", step->subject);
}

static void put_part(Writer *writer, gconstpointer item)
{
    const StoryPart *part = item;
    put_string(writer, "label", part->label);
    put_number(writer, "thread", part->thread);
    put_objects(writer, "steps", part->steps, put_step);
}

static void put_failing_call(Writer *writer, const FailingCall *call)
{
    begin(writer, "call", '{');
    put_string(writer, "callee", call->callee);
    put_location(writer, "location", &call->at);
    put_key(writer, "result");
    g_string_append_printf(writer->out, "%" G_GINT64_FORMAT, call->result);
    end(writer, '}');
}

static void put_trigger(Writer *writer, const Trigger *trigger)
{
    if (!trigger->text) {
        put_word(writer, "trigger", "null");
        return;
    }
    begin(writer, "trigger", '{');
    put_string(writer, "kind", trigger_kind_name(trigger->kind));
    put_string(writer, "text", trigger->text);
    put_location(writer, "location", &trigger->at);
    if (trigger->call.callee)
        put_failing_call(writer, &trigger->call);
    end(writer, '}');
}

static void put_confirmation_fields(Writer *writer, const Confirmation *confirmation)
{
    put_string(writer, "outcome", confirmation_outcome_name(confirmation->outcome));
    put_string(writer, "text", confirmation->text);
    put_string(writer, "injected", confirmation->injected);
    put_location(writer, "injected_location", &confirmation->injected_at);
    put_string(writer, "caveat", confirmation_caveat(confirmation));
    put_objects(writer, "stack", confirmation->stack, put_step);
}

static void put_confirmation(Writer *writer, const Confirmation *confirmation)
{
    if (!confirmation) {
        put_word(writer, "confirmation", "null");
        return;
    }
    begin(writer, "confirmation", '{');
    put_confirmation_fields(writer, confirmation);
    end(writer, '}');
}

static const GPtrArray *unless_brief(const Writer *writer, const GPtrArray *list)
{
    static const GPtrArray empty = {0};
    return writer->is_brief ? &empty : list;
}

static void put_finding(Writer *writer, gconstpointer item)
{
    const Finding *finding = item;
    put_string(writer, "rule", finding->rule);
    put_string(writer, "level", level_name(finding->level));
    put_string(writer, "message", finding->message);
    put_location(writer, "location", &finding->at);
    put_string(writer, "function", finding->function);
    put_string(writer, "signature", finding->signature);
    put_texts(writer, "overloads", finding->overloads);
    put_string(writer, "subject", finding->subject);
    put_location(writer, "subject_location", &finding->subject_at);
    put_texts(writer, "exceptions", finding->exceptions);
    put_objects(writer, "flows", unless_brief(writer, finding->parts), put_part);
    put_texts(writer, "assumptions", unless_brief(writer, finding->assumptions));
    put_string(writer, "verdict", finding_verdict_name(finding));
    put_trigger(writer, &finding->trigger);
    put_texts(writer, "evidence", finding->evidence);
    put_string(writer, "help", writer->is_brief ? NULL : finding->help);
    put_string(writer, "cause", finding->cause);
    put_number(writer, "count", finding->count);
    put_objects(writer, "other_places", finding->other_places, put_step);
    put_number(writer, "doubt", finding->rank);
    put_string(writer, "fingerprint", finding->fingerprint);
    put_flag(writer, "in_baseline", finding->in_baseline);
    put_string(writer, "baseline_reason", finding->baseline_reason);
    put_string(writer, "beyond_baseline", finding->beyond_baseline);
    put_string(writer, "worsened", finding->worsened);
    put_confirmation(writer, finding->confirmation);
}

static void put_handler_lock(Writer *writer, gconstpointer item)
{
    const HandlerLock *lock = item;
    put_string(writer, "lock", lock->lock);
    put_location(writer, "location", &lock->taken_at);
    put_objects(writer, "exits", lock->exits, put_step);
}

static void put_handler(Writer *writer, gconstpointer item)
{
    const Handler *handler = item;
    put_string(writer, "name", handler->name);
    put_string(writer, "phase", handler->phase);
    put_location(writer, "location", &handler->at);
    put_objects(writer, "locks", handler->locks, put_handler_lock);
    if (!handler->waits)
        return;
    put_objects(writer, "waits", handler->waits, put_step);
    put_texts(writer, "programs", handler->programs);
}

static void put_problem(Writer *writer, gconstpointer item)
{
    const UnitProblem *problem = item;
    put_string(writer, "kind", problem_kind_name(problem->kind));
    put_string(writer, "file", problem->file);
    put_string(writer, "cause", problem->cause);
}

static void put_blind_spot(Writer *writer, gconstpointer item)
{
    const BlindSpot *spot = item;
    put_string(writer, "kind", spot->kind);
    put_location(writer, "location", &((const Step *)spot->places->pdata[0])->at);
    put_string(writer, "text", spot->text);
    put_string(writer, "remedy", spot->remedy);
    put_number(writer, "count", spot->places->len);
    put_objects(writer, "places", spot->places, put_step);
}

static void put_results(Writer *writer, const Results *results)
{
    guint lacks = writer->style->lacks;
    if (!(lacks & JSON_LACKS_FINDINGS))
        put_objects(writer, "findings", results->findings, put_finding);
    if (!(lacks & JSON_LACKS_HANDLERS))
        put_objects(writer, "handlers", unless_brief(writer, results->handlers), put_handler);
    put_number(writer, "unit_count", results->unit_count);
    put_objects(writer, "problems", results->problems, put_problem);
    put_texts(writer, "limitations", results->limitations);
    if (!(lacks & JSON_LACKS_SPOTS))
        put_objects(writer, "blind_spots", unless_brief(writer, results->blind_spots), put_blind_spot);
    put_texts(writer, "warnings", results->warnings);
}

static Writer after_head(GString *out, const json_t *head, const JsonStyle *style)
{
    append_json(out, head, style->is_indented ? JSON_INDENT(2) : JSON_COMPACT);
    g_string_truncate(out, out->len - strlen(style->is_indented ? "\n}" : "}"));
    return (Writer){out, style, 1, false, false};
}

void results_append_json(GString *out, const json_t *head, const Results *results, const JsonStyle *style)
{
    Writer writer = after_head(out, head, style);
    put_results(&writer, results);
    end(&writer, '}');
}

void findings_append_json(GString *out, const json_t *head, const GPtrArray *findings, const JsonStyle *style)
{
    Writer writer = after_head(out, head, style);
    put_objects(&writer, "findings", findings, put_finding);
    end(&writer, '}');
}

static void put_left_out(Writer *writer, gconstpointer item)
{
    const LeftOut *left_out = item;
    put_location(writer, "location", &left_out->at);
    put_string(writer, "function", left_out->function);
    put_string(writer, "lock", left_out->lock);
    put_string(writer, "reason", left_out->reason);
}

static char *stored_form(const Results *results, bool is_brief)
{
    GString *out = g_string_new("{");
    Writer writer = {out, &(JsonStyle){0}, 1, true, is_brief};
    put_number(&writer, "version", RESULTS_JSON_VERSION);
    put_results(&writer, results);
    put_number(&writer, "suppressed_count", results->suppressed_count);
    put_number(&writer, "turned_off_count", results->turned_off_count);
    put_texts(&writer, "rules_off", results->rules_off);
    if (results->left_out->len)
        put_objects(&writer, "left_out", results->left_out, put_left_out);
    if (results->has_survey)
        put_number(&writer, "lock_count", results->lock_count);
    end(&writer, '}');
    return g_string_free(out, FALSE);
}

char *results_to_json(const Results *results)
{
    return stored_form(results, false);
}

char *results_to_brief_json(const Results *results)
{
    return stored_form(results, true);
}

char *confirmation_to_json(const Confirmation *confirmation)
{
    GString *out = g_string_new("{");
    Writer writer = {out, &(JsonStyle){0}, 1, true, false};
    put_confirmation_fields(&writer, confirmation);
    end(&writer, '}');
    return g_string_free(out, FALSE);
}

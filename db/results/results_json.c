#include "db/results/results_json.h"

#include "db/base/error.h"
#include "db/base/text.h"
#include "db/results/left_out.h"

#include <string.h>

static const char *const problem_kinds[] = {"incomplete", "failed", "unchecked", "skipped"};

const char *problem_kind_name(ProblemKind kind)
{
    return problem_kinds[kind];
}

static int append_chunk(const char *chunk, size_t size, void *out)
{
    g_string_append_len(out, chunk, (gssize)size);
    return 0;
}

void append_json(GString *out, const json_t *value, size_t flags)
{
    json_dump_callback(value, append_chunk, out, flags);
}

/* Reading goes on past a bad field with an empty value, so that only the top has to check. */
typedef struct {
    const char *bad_field; /* the first one */
} Reader;

static bool expect(Reader *reader, bool condition, const char *key)
{
    if (!condition && !reader->bad_field)
        reader->bad_field = key;
    return condition;
}

static char *decode_string(const json_t *value)
{
    return text_restore_stray_bytes(json_is_string(value) ? json_string_value(value) : "");
}

static char *read_string(Reader *reader, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    expect(reader, json_is_string(value), key);
    return decode_string(value);
}

static char *read_optional(Reader *reader, const json_t *object, const char *key)
{
    return json_is_null(json_object_get(object, key)) ? NULL : read_string(reader, object, key);
}

static guint read_number(Reader *reader, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    json_int_t number = json_integer_value(value);
    return expect(reader, json_is_integer(value) && number >= 0 && number <= G_MAXUINT, key) ? (guint)number
                                                                                             : 0;
}

static bool read_flag(Reader *reader, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return expect(reader, json_is_boolean(value), key) && json_is_true(value);
}

static Location read_location(Reader *reader, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    Location at = {0};
    if (json_is_null(value) || !expect(reader, json_is_object(value), key))
        return at;
    at.file = read_string(reader, value, "file");
    at.line = read_number(reader, value, "line");
    at.column = read_number(reader, value, "column");
    at.width = read_number(reader, value, "width");
    return at;
}

typedef void ReadItem(Reader *reader, const json_t *item, gpointer owner);

static void read_list(Reader *reader, const json_t *object, const char *key, ReadItem *read_item,
                      gpointer owner)
{
    const json_t *list = json_object_get(object, key);
    expect(reader, json_is_array(list), key);
    for (size_t i = 0; i < json_array_size(list) && !reader->bad_field; i++)
        read_item(reader, json_array_get(list, i), owner);
}

static void read_text(Reader *reader, const json_t *item, gpointer texts)
{
    expect(reader, json_is_string(item), "a list of texts");
    g_ptr_array_add(texts, decode_string(item));
}

static void read_step(Reader *reader, const json_t *item, gpointer steps)
{
    Step *step = steps_add(steps);
    step->at = read_location(reader, item, "location");
    step->text = read_optional(reader, item, "text");
    step->function = read_optional(reader, item, "function");
    step->first_line = read_number(reader, item, "first_line");
    step->last_line = read_number(reader, item, "last_line");
    step->in_system_header = read_flag(reader, item, "in_system_header");
    if (!json_object_get(item, "kind"))
        return;
    g_autofree char *kind = read_string(reader, item, "kind");
    expect(reader, step_kind_parse(kind, &step->kind), "kind");
    step->callee = json_object_get(item, "callee") ? read_string(reader, item, "callee") : NULL;
    step->subject = json_object_get(item, "subject") ? read_string(reader, item, "subject") : NULL;
}

static void read_left_out(Reader *reader, const json_t *item, gpointer list)
{
    LeftOut *left_out = g_new(LeftOut, 1);
    left_out->at = read_location(reader, item, "location");
    left_out->function = read_optional(reader, item, "function");
    left_out->lock = read_optional(reader, item, "lock");
    left_out->reason = read_string(reader, item, "reason");
    g_ptr_array_add(list, left_out);
}

static void read_part(Reader *reader, const json_t *item, gpointer finding)
{
    g_autofree char *label = read_optional(reader, item, "label");
    StoryPart *part = finding_add_part(finding, label, read_number(reader, item, "thread"));
    read_list(reader, item, "steps", read_step, part->steps);
}

static FailingCall read_failing_call(Reader *reader, const json_t *call)
{
    const json_t *result = json_object_get(call, "result");
    expect(reader, json_is_integer(result), "result");
    char *callee = read_string(reader, call, "callee");
    return (FailingCall){callee, read_location(reader, call, "location"), json_integer_value(result)};
}

static void read_trigger(Reader *reader, const json_t *item, Trigger *trigger)
{
    const json_t *value = json_object_get(item, "trigger");
    if (json_is_null(value) || !expect(reader, json_is_object(value), "trigger"))
        return;
    g_autofree char *kind = read_string(reader, value, "kind");
    expect(reader, trigger_kind_parse(kind, &trigger->kind), "kind");
    trigger->text = read_string(reader, value, "text");
    trigger->at = read_location(reader, value, "location");
    if (json_object_get(value, "call"))
        trigger->call = read_failing_call(reader, json_object_get(value, "call"));
}

static void read_second_look(Reader *reader, const json_t *item, Finding *finding)
{
    g_autofree char *verdict = read_optional(reader, item, "verdict");
    expect(reader, !verdict || verdict_parse(verdict, &finding->verdict), "verdict");
    read_trigger(reader, item, &finding->trigger);
    read_list(reader, item, "evidence", read_text, finding->evidence);
    read_list(reader, item, "other_places", read_step, finding->other_places);
}

static void read_extent(Reader *reader, const json_t *item, Finding *finding)
{
    finding->signature = read_optional(reader, item, "signature");
    read_list(reader, item, "overloads", read_text, finding->overloads);
    read_list(reader, item, "exceptions", read_text, finding->exceptions);
    finding->baseline_reason = read_optional(reader, item, "baseline_reason");
    finding->beyond_baseline = read_optional(reader, item, "beyond_baseline");
}

static Confirmation *read_confirmation(Reader *reader, const json_t *value)
{
    g_autofree char *outcome = read_string(reader, value, "outcome");
    Confirmation *confirmation = confirmation_new(CONFIRMATION_INCONCLUSIVE);
    expect(reader, confirmation_outcome_parse(outcome, &confirmation->outcome), "outcome");
    confirmation->text = read_optional(reader, value, "text");
    confirmation->injected = read_optional(reader, value, "injected");
    confirmation->injected_at = read_location(reader, value, "injected_location");
    read_list(reader, value, "stack", read_step, confirmation->stack);
    return confirmation;
}

Confirmation *confirmation_from_json(const char *text)
{
    g_autoptr(json_t) tree = json_loads(text, 0, NULL);
    Reader reader = {0};
    g_autoptr(Confirmation) confirmation = read_confirmation(&reader, tree);
    return reader.bad_field ? NULL : g_steal_pointer(&confirmation);
}

static void read_finding(Reader *reader, const json_t *item, gpointer findings)
{
    g_autofree char *rule = read_string(reader, item, "rule");
    g_autofree char *level = read_string(reader, item, "level");
    Finding *finding = finding_new(rule, LEVEL_OFF);
    g_ptr_array_add(findings, finding);
    expect(reader, level_parse(level, &finding->level), "level");
    finding->message = read_optional(reader, item, "message");
    finding->at = read_location(reader, item, "location");
    finding->function = read_optional(reader, item, "function");
    finding->subject = read_optional(reader, item, "subject");
    finding->subject_at = read_location(reader, item, "subject_location");
    read_list(reader, item, "flows", read_part, finding);
    read_list(reader, item, "assumptions", read_text, finding->assumptions);
    finding->help = read_optional(reader, item, "help");
    finding->cause = read_optional(reader, item, "cause");
    finding->count = read_number(reader, item, "count");
    finding->rank = read_number(reader, item, "doubt");
    finding->fingerprint = read_optional(reader, item, "fingerprint");
    finding->in_baseline = read_flag(reader, item, "in_baseline");
    /* What an older release stored has none of these fields. */
    if (json_object_get(item, "verdict"))
        read_second_look(reader, item, finding);
    if (json_object_get(item, "exceptions"))
        read_extent(reader, item, finding);
    if (json_is_object(json_object_get(item, "confirmation")))
        finding->confirmation = read_confirmation(reader, json_object_get(item, "confirmation"));
}

static void read_handler_lock(Reader *reader, const json_t *item, gpointer handler)
{
    g_autofree char *name = read_optional(reader, item, "lock");
    HandlerLock *lock = handler_add_lock(handler, name);
    lock->taken_at = read_location(reader, item, "location");
    read_list(reader, item, "exits", read_step, lock->exits);
}

static void read_handler(Reader *reader, const json_t *item, gpointer results)
{
    g_autofree char *name = read_optional(reader, item, "name");
    g_autofree char *phase = read_optional(reader, item, "phase");
    Handler *handler = results_add_handler(results, name, phase);
    handler->at = read_location(reader, item, "location");
    read_list(reader, item, "locks", read_handler_lock, handler);
}

static void read_problem(Reader *reader, const json_t *item, gpointer results)
{
    g_autofree char *name = read_string(reader, item, "kind");
    g_autofree char *file = read_optional(reader, item, "file");
    g_autofree char *cause = read_optional(reader, item, "cause");
    gsize kind = 0;
    while (kind < G_N_ELEMENTS(problem_kinds) && strcmp(name, problem_kinds[kind]) != 0)
        kind++;
    if (expect(reader, kind < G_N_ELEMENTS(problem_kinds), "kind"))
        results_add_problem(results, (ProblemKind)kind, file, cause);
}

static void read_blind_spot(Reader *reader, const json_t *item, gpointer results)
{
    g_autofree char *kind = read_string(reader, item, "kind");
    g_autofree char *text = read_string(reader, item, "text");
    g_autofree char *remedy = read_string(reader, item, "remedy");
    BlindSpot *spot = results_add_blind_spot(results, kind, text, remedy);
    read_list(reader, item, "places", read_step, spot->places);
    expect(reader, spot->places->len, "places");
}

static bool read_results(const json_t *tree, Results *results, GError **error)
{
    Reader reader = {0};
    guint version = read_number(&reader, tree, "version");
    if (!reader.bad_field && version != RESULTS_JSON_VERSION)
        return FAIL(error, "the stored results have version %u, and this exitlint reads version %d", version,
                    RESULTS_JSON_VERSION);
    read_list(&reader, tree, "findings", read_finding, results->findings);
    read_list(&reader, tree, "handlers", read_handler, results);
    results->unit_count = read_number(&reader, tree, "unit_count");
    read_list(&reader, tree, "problems", read_problem, results);
    read_list(&reader, tree, "limitations", read_text, results->limitations);
    if (json_object_get(tree, "blind_spots"))
        read_list(&reader, tree, "blind_spots", read_blind_spot, results);
    if (json_object_get(tree, "warnings"))
        read_list(&reader, tree, "warnings", read_text, results->warnings);
    /* Only the stored form has these. */
    if (json_object_get(tree, "turned_off_count"))
        results->turned_off_count = read_number(&reader, tree, "turned_off_count");
    if (json_object_get(tree, "left_out"))
        read_list(&reader, tree, "left_out", read_left_out, results->left_out);
    results->has_survey = json_object_get(tree, "lock_count");
    results->lock_count = results->has_survey ? read_number(&reader, tree, "lock_count") : 0;
    if (json_object_get(tree, "rules_off")) {
        results->suppressed_count = read_number(&reader, tree, "suppressed_count");
        read_list(&reader, tree, "rules_off", read_text, results->rules_off);
    }
    if (reader.bad_field)
        return FAIL(error, "the stored results are damaged: '%s' is missing or wrong", reader.bad_field);
    return true;
}

Results *results_from_json(const char *text, gsize length, GError **error)
{
    json_error_t problem;
    g_autoptr(json_t) tree = json_loadb(text, length, 0, &problem);
    if (!tree) {
        g_set_error(error, EXITLINT_ERROR, 0, "the stored results are damaged: bad JSON at byte %d",
                    problem.position);
        return NULL;
    }
    g_autoptr(Results) results = results_new();
    return read_results(tree, results, error) ? g_steal_pointer(&results) : NULL;
}

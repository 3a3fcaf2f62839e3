/* SARIF 2.1.0, within what GitHub code scanning accepts. */
#include "db/results/results_json.h"
#include "reports/escape/printable.h"
#include "reports/findings.h"
#include "reports/formats/formats.h"
#include "reports/outcome.h"
#include "reports/scanning/sarif_limits.h"
#include "reports/story.h"
#include "reports/summary.h"

#include <string.h>

#define SCHEMA "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define ROOT_ID "%SRCROOT%"

/* Braces mark placeholders in a SARIF message, and "[text](target)" a link. */
static void append_literal(GString *out, const char *text)
{
    g_autofree char *safe = printable(text);
    bool like_a_link = strstr(safe, "](") != NULL;
    for (const char *cursor = safe; *cursor; cursor++) {
        if (*cursor == '{' || *cursor == '}')
            g_string_append_c(out, *cursor);
        else if (like_a_link && strchr("[]\\", *cursor))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *cursor);
    }
}

static json_t *message(const char *text)
{
    g_autoptr(GString) literal = g_string_new(NULL);
    append_literal(literal, text);
    return json_pack("{ss}", "text", literal->str);
}

static json_t *artifact_location(const char *file)
{
    g_autofree char *escaped = g_uri_escape_string(file, "/", FALSE);
    if (g_path_is_absolute(file))
        return json_pack("{ss+}", "uri", "file://", escaped);
    return json_pack("{ss ss}", "uri", escaped, "uriBaseId", ROOT_ID);
}

static json_t *region(Sources *sources, const Location *at)
{
    Columns columns = sources_columns(sources, at);
    return json_pack("{sI sI sI sI}", "startLine", (json_int_t)at->line, "startColumn",
                     (json_int_t)columns.start, "endLine", (json_int_t)at->line, "endColumn",
                     (json_int_t)columns.end);
}

static json_t *location(Sources *sources, const Location *at, const char *function)
{
    json_t *object = json_object();
    if (at->file)
        json_object_set_new(object, "physicalLocation",
                            json_pack("{so so*}", "artifactLocation", artifact_location(at->file), "region",
                                      at->line ? region(sources, at) : NULL));
    if (function)
        json_object_set_new(
            object, "logicalLocations",
            json_pack("[{so ss}]", "fullyQualifiedName", printable_json(function), "kind", "function"));
    return object;
}

static json_t *flow_step(Sources *sources, const Step *step, const char *label, guint order)
{
    g_autofree char *text = g_strconcat(label ? label : "", label ? ": " : "", step->text, NULL);
    json_t *place = location(sources, &step->at, step->function);
    json_object_set_new(place, "message", message(text));
    return json_pack("{so sI ss}", "location", place, "executionOrder", (json_int_t)order, "importance",
                     step->in_system_header ? "unimportant" : "important");
}

/* One thread flow for each thread, with that thread's parts one after the other. NULL without steps. */
static json_t *code_flows(Sources *sources, const Finding *finding)
{
    g_autoptr(json_t) by_thread = json_object();
    g_autoptr(json_t) threads = json_array();
    guint order = 0;
    for (guint i = 0; i < finding->parts->len; i++) {
        const StoryPart *part = finding->parts->pdata[i];
        g_autofree char *id = g_strdup_printf("thread %u", story_thread_number(finding, part));
        for (guint j = 0; j < part->steps->len && order < MOST_STEPS; j++) {
            if (!json_object_get(by_thread, id)) {
                json_object_set_new(by_thread, id, json_array());
                json_array_append_new(
                    threads, json_pack("{ss sO}", "id", id, "locations", json_object_get(by_thread, id)));
            }
            json_array_append_new(json_object_get(by_thread, id),
                                  flow_step(sources, part->steps->pdata[j], j ? NULL : part->label, order++));
        }
    }
    return order ? json_pack("[{sO}]", "threadFlows", threads) : NULL;
}

/* NULL without frames. */
static json_t *stacks(Sources *sources, const Confirmation *confirmation)
{
    if (!confirmation || !confirmation->stack->len)
        return NULL;
    json_t *frames = json_array();
    for (guint i = 0; i < confirmation->stack->len; i++) {
        const Step *frame = confirmation->stack->pdata[i];
        g_autofree char *text = story_frame(frame, i);
        json_t *place = location(sources, &frame->at, frame->function);
        json_object_set_new(place, "message", message(text));
        json_array_append_new(frames, json_pack("{so}", "location", place));
    }
    g_autofree char *outcome = outcome_text(confirmation);
    return json_pack("[{so so}]", "message", message(outcome), "frames", frames);
}

/* Takes `place`, and returns its id. */
static int add_related(json_t *related, json_t *place, const char *words)
{
    int id = (int)json_array_size(related) + 1;
    json_object_set_new(place, "id", json_integer(id));
    json_object_set_new(place, "message", message(words));
    json_array_append_new(related, place);
    return id;
}

/* Adds a related location, and a sentence to `text` that links to it. */
static void relate(json_t *related, GString *text, json_t *place, const char *words)
{
    g_string_append_printf(text, "\nSee [%s](%d).", words, add_related(related, place, words));
}

static void relate_other_places(json_t *related, Sources *sources, const Finding *finding)
{
    for (guint i = 0; i < finding->other_places->len && json_array_size(related) < MOST_RELATED; i++) {
        const Step *place = finding->other_places->pdata[i];
        add_related(related, location(sources, &place->at, place->function), "another place with this fault");
    }
}

static void append_sentence(GString *text, const char *lead, const char *words)
{
    if (!words)
        return;
    append_literal(g_string_append(text, lead), words);
    if (!g_str_has_suffix(words, "."))
        g_string_append_c(text, '.');
}

static void append_path_length(GString *text, const Finding *finding)
{
    guint steps = 0;
    for (guint i = 0; i < finding->parts->len; i++)
        steps += ((const StoryPart *)finding->parts->pdata[i])->steps->len;
    if (steps > SHOWN_STEPS)
        g_string_append_printf(text, "\nPath: %u steps, of which GitHub shows %d.", steps, SHOWN_STEPS);
    if (steps > MOST_STEPS)
        g_string_append_printf(text, " The last %u are left out; --format json has all.", steps - MOST_STEPS);
}

static void append_explanation(GString *text, const Finding *finding)
{
    g_autofree char *count = story_count(finding);
    g_autofree char *verdict = story_verdict(finding);
    g_autofree char *others = story_other_exceptions(finding);
    append_sentence(text, "", finding->message ? finding->message : finding->rule);
    append_sentence(text, "\nWhen: ", story_trigger(finding));
    append_sentence(text, "\nVerdict: ", verdict);
    for (guint i = 0; i < finding->assumptions->len; i++)
        append_sentence(text, "\nAssumes: ", finding->assumptions->pdata[i]);
    append_sentence(text, "\nAlso throws: ", others);
    append_sentence(text, "\nCount: ", count);
    append_sentence(text, "\nHelp: ", finding->help);
    append_path_length(text, finding);
}

static void append_outcome(GString *text, const Report *report, const Confirmation *confirmation)
{
    g_autofree char *outcome = outcome_text(confirmation);
    g_autofree char *injection = outcome_injection(report, confirmation);
    append_sentence(text, "\nConfirmation: ", outcome);
    append_sentence(text, "\nInjected: ", injection);
    append_sentence(text, "\nCaveat: ", confirmation_caveat(confirmation));
}

/* GitHub reads no suppression, so the message says it too. */
static void append_history(GString *text, const Report *report, const Finding *finding)
{
    append_sentence(text, "\nWorse than in the base: ", finding->worsened);
    if (!finding_is_accepted(report, finding))
        append_sentence(text, "\nBeyond the baseline: ", finding->beyond_baseline);
    else if (finding->baseline_reason)
        append_sentence(text, "\nAccepted in the baseline: ", finding->baseline_reason);
    else
        g_string_append(text, "\nAccepted in the baseline.");
}

static json_t *rule_index(const Report *report, const char *id)
{
    for (guint i = 0; report->rules && i < report->rules->len; i++)
        if (strcmp(((const RuleInfo *)report->rules->pdata[i])->id, id) == 0)
            return json_integer(i);
    return NULL;
}

static json_t *result_locations(Sources *sources, Location at, const char *function)
{
    if (!at.file)
        return json_array();
    json_t *place = location(sources, &at, function);
    /* GitHub wants a region, even in a shared object. */
    if (!at.line)
        json_object_set_new(
            json_object_get(place, "physicalLocation"), "region",
            json_pack("{si si si si}", "startLine", 1, "startColumn", 1, "endLine", 1, "endColumn", 1));
    return json_pack("[o]", place);
}

static json_t *trigger_property(Sources *sources, const Trigger *trigger)
{
    if (!trigger->text)
        return NULL;
    return json_pack("{ss so so*}", "kind", trigger_kind_name(trigger->kind), "text",
                     printable_json(trigger->text), "location",
                     trigger->at.file ? location(sources, &trigger->at, NULL) : NULL);
}

static json_t *confirmation_property(Sources *sources, const Confirmation *confirmation)
{
    if (!confirmation)
        return NULL;
    const Location *at = &confirmation->injected_at;
    return json_pack("{ss so so* so* ss*}", "outcome", confirmation_outcome_name(confirmation->outcome),
                     "text", printable_json(confirmation->text), "injected",
                     confirmation->injected ? printable_json(confirmation->injected) : NULL,
                     "injected_location", at->file ? location(sources, at, NULL) : NULL, "caveat",
                     confirmation_caveat(confirmation));
}

static json_t *result_properties(Sources *sources, const Finding *finding)
{
    return json_pack("{ss* so* so so*}", "verdict", finding_verdict_name(finding), "trigger",
                     trigger_property(sources, &finding->trigger), "evidence",
                     printable_json_list(finding->evidence), "confirmation",
                     confirmation_property(sources, finding->confirmation));
}

/* Code scanning follows an alert by the first of these alone. */
static json_t *fingerprints(Sources *sources, const Finding *finding, const Location *at)
{
    g_autofree char *line_hash = sources_line_hash(sources, at->file, at->line);
    g_autofree char *id = finding_id(finding);
    return json_pack("{ss* so}", "primaryLocationLineHash", line_hash, "exitlint/v1", printable_json(id));
}

static const char *baseline_state(const Finding *finding)
{
    if (finding->in_baseline)
        return "unchanged";
    return finding->beyond_baseline ? "updated" : "new";
}

static json_t *suppressions(const Finding *finding)
{
    if (!finding->in_baseline)
        return json_array();
    return json_pack("[{ss ss so*}]", "kind", "external", "status", "accepted", "justification",
                     finding->baseline_reason ? printable_json(finding->baseline_reason) : NULL);
}

static json_t *result(const Report *report, Sources *sources, const Finding *finding)
{
    Location at = finding_annotation(report, finding);
    bool moved = at.line != finding->at.line || g_strcmp0(at.file, finding->at.file) != 0;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_t) related = json_array();
    append_explanation(text, finding);
    append_outcome(text, report, finding->confirmation);
    append_history(text, report, finding);
    if (moved && finding->at.file)
        relate(related, text, location(sources, &finding->at, finding->function), "the finding's own line");
    if (finding->subject_at.file)
        relate(related, text, location(sources, &finding->subject_at, NULL), "the declaration");
    if (finding->trigger.at.file)
        relate(related, text, location(sources, &finding->trigger.at, NULL), "the trigger");
    relate_other_places(related, sources, finding);

    json_t *object =
        json_pack("{so so* ss s{ss} so so so* so* sO*}", "ruleId", printable_json(finding->rule), "ruleIndex",
                  rule_index(report, finding->rule), "level",
                  finding->level == LEVEL_OFF ? "none" : level_name(finding->level), "message", "text",
                  text->str, "locations", result_locations(sources, at, moved ? NULL : finding->function),
                  "partialFingerprints", fingerprints(sources, finding, &at), "codeFlows",
                  code_flows(sources, finding), "stacks", stacks(sources, finding->confirmation),
                  "relatedLocations", json_array_size(related) ? related : NULL);
    if (finding_verdict_name(finding) || finding->confirmation)
        json_object_set_new(object, "properties", result_properties(sources, finding));
    /* The standard wants these on every result of a run, or on none. */
    if (report->has_baseline) {
        json_object_set_new(object, "baselineState", json_string(baseline_state(finding)));
        json_object_set_new(object, "suppressions", suppressions(finding));
    }
    if (finding->count > 1)
        json_object_set_new(object, "occurrenceCount", json_integer(finding->count));
    return object;
}

/* A link into the manual keeps only its text, since the file travels without the manual. */
static char *without_manual_links(const char *page)
{
    g_autoptr(GRegex) link =
        g_regex_new("\\[([^][]+)\\]\\((?:[\\w./-]+\\.md|#)[\\w#-]*\\)", G_REGEX_RAW, 0, NULL);
    return g_regex_replace(link, page, -1, 0, "\\1", 0, NULL);
}

static json_t *rule(const RuleInfo *info)
{
    g_autofree char *page = without_manual_links(info->page && *info->page ? info->page : info->summary);
    const char *level = info->level == LEVEL_OFF ? "none" : level_name(info->level);
    json_t *object = json_pack("{ss ss}", "id", info->id, "name", info->id);
    json_object_set_new(object, "shortDescription", json_pack("{ss}", "text", info->summary));
    json_object_set_new(object, "fullDescription", json_pack("{ss}", "text", info->summary));
    json_object_set_new(object, "help", json_pack("{ss ss}", "text", page, "markdown", page));
    json_object_set_new(object, "defaultConfiguration",
                        json_pack("{ss sb}", "level", level, "enabled", info->on_by_default));
    json_object_set_new(object, "properties",
                        json_pack("{s[s] ss}", "tags", "reliability", "problem.severity",
                                  info->level > LEVEL_NOTE ? level : "recommendation"));
    return object;
}

static json_t *tool(const Report *report)
{
    json_t *rules = json_array();
    for (guint i = 0; report->rules && i < report->rules->len; i++)
        json_array_append_new(rules, rule(report->rules->pdata[i]));
    return json_pack("{s{ss ss so}}", "driver", "name", "exitlint", "semanticVersion", EXITLINT_VERSION,
                     "rules", rules);
}

static json_t *notification(const char *level, const char *kind, const char *text)
{
    return json_pack("{ss s{ss} so}", "level", level, "descriptor", "id", kind, "message", message(text));
}

/* An error marks the tool as broken, so it is kept for a run that fails. */
static json_t *problem_notification(const Report *report, const UnitProblem *problem)
{
    const char *gap_level = report->is_refused ? "error" : "warning";
    const char *kind = problem_kind_name(problem->kind);
    g_autofree char *text =
        g_strconcat(kind, ": ", problem->file, problem->cause ? ": " : "", problem->cause, NULL);
    json_t *object = notification(problem->kind == UNIT_SKIPPED ? "note" : gap_level, kind, text);
    if (problem->file)
        json_object_set_new(
            object, "locations",
            json_pack("[{s{so}}]", "physicalLocation", "artifactLocation", artifact_location(problem->file)));
    return object;
}

static json_t *blind_notification(Sources *sources, const BlindSpot *spot)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_sentence(text, "Blind spot: ", spot->text);
    g_auto(GStrv) remedy = g_strsplit(spot->remedy, "\n", -1);
    for (guint i = 0; remedy[i]; i++)
        append_literal(g_string_append_c(text, '\n'), remedy[i]);
    json_t *places = json_array();
    for (guint i = 0; i < MIN(spot->places->len, MOST_RELATED); i++) {
        const Step *step = spot->places->pdata[i];
        json_t *place = location(sources, &step->at, step->function);
        json_object_set_new(place, "id", json_integer(i));
        json_array_append_new(places, place);
    }
    return json_pack("{ss s{so} s{ss} so s{sI}}", "level", "note", "descriptor", "id",
                     printable_json(spot->kind), "message", "text", text->str, "locations", places,
                     "properties", "count", (json_int_t)spot->places->len);
}

static json_t *invocation(const Report *report, Sources *sources)
{
    const Results *results = report->results;
    json_t *notes = json_array();
    for (guint i = 0; i < results->problems->len; i++)
        json_array_append_new(notes, problem_notification(report, results->problems->pdata[i]));
    for (guint i = 0; i < results->limitations->len; i++)
        json_array_append_new(notes, notification("warning", "limited", results->limitations->pdata[i]));
    for (guint i = 0; i < results->blind_spots->len; i++)
        json_array_append_new(notes, blind_notification(sources, results->blind_spots->pdata[i]));
    return json_pack("{sb so}", "executionSuccessful", !report->is_refused, "toolExecutionNotifications",
                     notes);
}

void write_sarif(GString *out, const Report *report, Sources *sources)
{
    g_autoptr(GPtrArray) findings = findings_new_then_accepted(report);
    json_t *results = json_array();
    for (guint i = 0; i < MIN(findings->len, MOST_RESULTS); i++)
        json_array_append_new(results, result(report, sources, findings->pdata[i]));
    json_t *call = invocation(report, sources);
    json_t *run =
        json_pack("{so s[o] ss so s{so}}", "tool", tool(report), "invocations", call, "columnKind",
                  "unicodeCodePoints", "results", results, "properties", "summary", summary_json(report));
    g_autoptr(json_t) log = json_pack("{ss ss s[o]}", "$schema", SCHEMA, "version", "2.1.0", "runs", run);
    g_auto(GStrv) cuts = sarif_fit(log, results, findings->len, MOST_PACKED_BYTES);
    for (char **cut = cuts; *cut; cut++)
        json_array_append_new(json_object_get(call, "toolExecutionNotifications"),
                              notification("warning", "truncated", *cut));
    append_json(out, log, JSON_INDENT(2));
    g_string_append_c(out, '\n');
}

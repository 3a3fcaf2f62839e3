#include "reports/formats/html_data.h"

#include "db/results/results_json.h"
#include "reports/escape/printable.h"
#include "reports/findings.h"
#include "reports/formats/exit_links.h"
#include "reports/outcome.h"
#include "reports/story.h"
#include "reports/summary.h"

enum { CONTEXT_LINES = 5 };

typedef struct {
    Sources *sources;
    json_t *files, *steps;
    GHashTable *file_numbers; /* stored path -> index + 1 */
    GHashTable *step_numbers; /* the step's JSON -> index + 1 */
} Tables;

static void set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, printable_json(text));
}

static guint file_index(Tables *tables, char *path)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(tables->file_numbers, path));
    if (!number) {
        json_array_append_new(tables->files,
                              json_pack("{so s{} s{}}", "path", printable_json(path), "lines", "commented"));
        number = json_array_size(tables->files);
        g_hash_table_insert(tables->file_numbers, path, GUINT_TO_POINTER(number));
    }
    return number - 1;
}

static void keep_line(Tables *tables, const json_t *file, const Location *at)
{
    char key[sizeof "4294967295"];
    g_snprintf(key, sizeof key, "%u", at->line);
    json_t *lines = json_object_get(file, "lines");
    if (json_object_get(lines, key))
        return;
    g_auto(Excerpt) excerpt = sources_excerpt(tables->sources, at);
    if (excerpt.text)
        json_object_set_new(lines, key, json_string(excerpt.text));
    if (sources_starts_in_comment(tables->sources, at->file, at->line))
        json_object_set_new(json_object_get(file, "commented"), key, json_true());
}

static void add_place(Tables *tables, json_t *object, const Location *at, guint context)
{
    guint index = file_index(tables, at->file);
    json_object_set_new(object, "file", json_integer(index));
    json_object_set_new(object, "line", json_integer(at->line));
    if (sources_is_outdated(tables->sources, at))
        json_object_set_new(json_array_get(tables->files, index), "outdated", json_true());
    g_auto(Excerpt) excerpt = sources_excerpt(tables->sources, at);
    if (!excerpt.text)
        return;
    for (guint line = at->line > context ? at->line - context : 1; line <= at->line + context; line++)
        keep_line(tables, json_array_get(tables->files, index), &(Location){.file = at->file, .line = line});
    json_object_set_new(object, "from", json_integer(g_utf8_strlen(excerpt.text, (gssize)excerpt.from)));
    json_object_set_new(object, "to", json_integer(g_utf8_strlen(excerpt.text, (gssize)excerpt.to)));
    if (excerpt.shifted)
        json_object_set_new(object, "source", json_string(excerpt.text));
}

/* Returns the step's index in the table. */
static json_t *intern_step(Tables *tables, const Step *step, guint context)
{
    g_autoptr(json_t) object = json_object();
    if (step->at.file)
        add_place(tables, object, &step->at, context);
    set_text(object, "text", step->text);
    set_text(object, "function", step->function);
    set_text(object, "kind", step->kind == STEP_OTHER ? NULL : step_kind_name(step->kind));
    set_text(object, "subject", step->subject);
    if (step->in_system_header)
        json_object_set_new(object, "system", json_true());

    g_autoptr(GString) key = g_string_new(NULL);
    append_json(key, object, JSON_COMPACT);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(tables->step_numbers, key->str));
    if (!number) {
        json_array_append(tables->steps, object);
        number = json_array_size(tables->steps);
        g_hash_table_insert(tables->step_numbers, g_strdup(key->str), GUINT_TO_POINTER(number));
    }
    return json_integer(number - 1);
}

static json_t *intern_steps(Tables *tables, const GPtrArray *steps, guint context)
{
    json_t *list = json_array();
    for (guint i = 0; i < steps->len; i++)
        json_array_append_new(list, intern_step(tables, steps->pdata[i], context));
    return list;
}

static json_t *parts_data(Tables *tables, const Finding *finding)
{
    json_t *list = json_array();
    for (guint i = 0; i < finding->parts->len; i++) {
        const StoryPart *part = finding->parts->pdata[i];
        if (part->steps->len)
            json_array_append_new(list, json_pack("{so sI so}", "label", printable_json(part->label),
                                                  "thread", (json_int_t)story_thread_number(finding, part),
                                                  "steps", intern_steps(tables, part->steps, CONTEXT_LINES)));
    }
    return list;
}

static void add_verdict(Tables *tables, json_t *object, const Finding *finding)
{
    const Trigger *trigger = &finding->trigger;
    g_autofree char *explained = story_verdict(finding);
    set_text(object, "verdict", finding_verdict_name(finding));
    set_text(object, "explained", explained);
    json_object_set_new(object, "evidence", printable_json_list(finding->evidence));
    if (trigger->text)
        json_object_set_new(object, "trigger",
                            intern_step(tables, &(Step){.at = trigger->at, .text = trigger->text}, 0));
}

static json_t *confirmation_data(Tables *tables, const Report *report, const Confirmation *confirmation)
{
    g_autofree char *injection = outcome_injection(report, confirmation);
    json_t *object = json_object();
    set_text(object, "outcome", confirmation_outcome_name(confirmation->outcome));
    set_text(object, "text", confirmation->text);
    set_text(object, "injected", injection);
    set_text(object, "caveat", confirmation_caveat(confirmation));
    json_object_set_new(object, "stack", intern_steps(tables, confirmation->stack, 0));
    return object;
}

static json_t *finding_data(Tables *tables, const Report *report, const Finding *finding)
{
    g_autofree char *id = finding_id(finding);
    json_t *object = json_object();
    set_text(object, "id", id);
    set_text(object, "rule", finding->rule);
    set_text(object, "level", level_name(finding->level));
    json_object_set_new(object, "message", printable_json(finding->message));
    json_object_set_new(
        object, "at",
        intern_step(tables, &(Step){.at = finding->at, .function = finding->function}, CONTEXT_LINES));
    set_text(object, "signature", finding->signature);
    set_text(object, "subject", finding->subject);
    if (finding->subject_at.file)
        json_object_set_new(object, "declared", intern_step(tables, &(Step){.at = finding->subject_at}, 0));
    json_object_set_new(object, "flows", parts_data(tables, finding));
    json_object_set_new(object, "assumptions", printable_json_list(finding->assumptions));
    add_verdict(tables, object, finding);
    if (finding->confirmation)
        json_object_set_new(object, "confirmation", confirmation_data(tables, report, finding->confirmation));
    json_object_set_new(object, "places", intern_steps(tables, finding->other_places, 0));
    set_text(object, "help", finding->help);
    g_autofree char *others = story_other_exceptions(finding);
    set_text(object, "throws", others);
    set_text(object, "beyond", finding->beyond_baseline);
    set_text(object, "worse", finding->worsened);
    set_text(object, "reason", finding->baseline_reason);
    set_text(object, "cause", finding->cause);
    if (finding->count > 1)
        json_object_set_new(object, "count", json_integer(finding->count));
    if (report->has_baseline && finding->in_baseline)
        json_object_set_new(object, "known", json_true());
    return object;
}

/* `findings` are as from findings_with_withheld. */
static json_t *findings_data(Tables *tables, const Report *report, const GPtrArray *findings)
{
    json_t *list = json_array();
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        json_t *object = finding_data(tables, report, finding);
        bool is_asked_for =
            report->lists_unproven && finding->verdict == VERDICT_UNPROVEN && !finding_is_confirmed(finding);
        if (is_asked_for || i >= report->results->findings->len)
            json_object_set_new(object, "optional", json_true());
        json_array_append_new(list, object);
    }
    return list;
}

/* Their places are in an older text, so they have no source. */
static json_t *absent_data(const GPtrArray *findings)
{
    json_t *list = json_array();
    for (guint i = 0; findings && i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        json_t *object = json_pack("{si}", "line", (int)finding->at.line);
        set_text(object, "id", finding->fingerprint);
        set_text(object, "rule", finding->rule);
        set_text(object, "message", finding->message);
        set_text(object, "path", finding->at.file);
        set_text(object, "function", finding->function);
        set_text(object, "subject", finding->subject);
        set_text(object, "reason", finding->baseline_reason);
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *exits_data(Tables *tables, const ExitLinks *all, const Handler *handler,
                          const HandlerLock *lock)
{
    g_autoptr(GArray) links = exit_links_of(all, handler, lock);
    json_t *list = json_array();
    for (guint i = 0; i < links->len; i++) {
        ExitLink link = g_array_index(links, ExitLink, i);
        g_autofree char *id = link.finding ? finding_id(link.finding) : NULL;
        Step place = i >= lock->exits->len && link.finding
                         ? (Step){.at = link.finding->at, .text = link.finding->message}
                         : *(Step *)lock->exits->pdata[i];
        json_t *object = json_pack("{so}", "at", intern_step(tables, &place, 0));
        set_text(object, "finding", id);
        set_text(object, "handler", link.finding ? exit_link_other_handler(link.finding, handler) : NULL);
        set_text(object, "reason", link.reason);
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *handler_data(Tables *tables, const ExitLinks *links, const Handler *handler)
{
    json_t *at = intern_step(tables, &(Step){.at = handler->at}, 0);
    json_t *locks = json_array();
    for (guint i = 0; i < handler->locks->len; i++) {
        const HandlerLock *lock = handler->locks->pdata[i];
        json_t *taken_at = intern_step(tables, &(Step){.at = lock->taken_at}, 0);
        json_array_append_new(locks, json_pack("{so so so}", "lock", printable_json(lock->lock), "at",
                                               taken_at, "exits", exits_data(tables, links, handler, lock)));
    }
    return json_pack("{so so so so}", "name", printable_json(handler->name), "phase",
                     printable_json(handler->phase), "at", at, "locks", locks);
}

static json_t *blind_spot_data(Tables *tables, const BlindSpot *spot)
{
    g_auto(GStrv) lines = g_strsplit(spot->remedy, "\n", -1);
    json_t *remedy = json_array();
    for (guint i = 0; lines[i]; i++)
        json_array_append_new(remedy, printable_json(lines[i]));
    return json_pack("{so so so so}", "kind", printable_json(spot->kind), "text", printable_json(spot->text),
                     "remedy", remedy, "places", intern_steps(tables, spot->places, 0));
}

static json_t *rules_data(const Report *report, const GPtrArray *findings)
{
    g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < findings->len; i++)
        g_hash_table_add(used, ((Finding *)findings->pdata[i])->rule);
    json_t *rules = json_object();
    for (guint i = 0; report->rules && i < report->rules->len; i++) {
        const RuleInfo *info = report->rules->pdata[i];
        if (g_hash_table_contains(used, info->id))
            json_object_set_new(rules, info->id,
                                json_pack("{ss* ss*}", "summary", info->summary, "page", info->page));
    }
    return rules;
}

static json_t *problems_data(const GPtrArray *problems)
{
    json_t *list = json_array();
    for (guint i = 0; i < problems->len; i++) {
        const UnitProblem *problem = problems->pdata[i];
        json_array_append_new(list, json_pack("{ss so so}", "kind", problem_kind_name(problem->kind), "file",
                                              printable_json(problem->file), "cause",
                                              printable_json(problem->cause)));
    }
    return list;
}

static json_t *overview_data(const Report *report)
{
    g_autofree char *headline = summary_headline(report);
    g_autofree char *coverage = summary_coverage(report);
    json_t *data = json_object();
    set_text(data, "project", report->project);
    set_text(data, "version", EXITLINT_VERSION);
    set_text(data, "headline", headline);
    set_text(data, "coverage", coverage);
    g_autofree char *untried = report->trial ? outcome_omissions(report) : NULL;
    set_text(data, "untried", untried);
    json_object_set_new(data, "summary", summary_json(report));
    json_object_set_new(data, "lists_unproven", json_boolean(report->lists_unproven));
    json_object_set_new(data, "absent",
                        json_pack("{so so so}", "change", absent_data(report->change.fixed), "fixed",
                                  absent_data(report->fixed), "unjudged", absent_data(report->unjudged)));
    json_object_set_new(data, "problems", problems_data(report->results->problems));
    json_object_set_new(data, "limitations", printable_json_list(report->results->limitations));
    return data;
}

json_t *html_data(const Report *report, Sources *sources)
{
    const Results *results = report->results;
    g_autoptr(GHashTable) file_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) step_numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Tables tables = {sources, json_array(), json_array(), file_numbers, step_numbers};
    g_autoptr(GPtrArray) carried = findings_with_withheld(report);
    json_t *findings = findings_data(&tables, report, carried);
    g_autoptr(ExitLinks) links = exit_links_new(report, carried);
    json_t *handlers = json_array();
    for (guint i = 0; i < results->handlers->len; i++)
        json_array_append_new(handlers, handler_data(&tables, links, results->handlers->pdata[i]));
    json_t *blind_spots = json_array();
    for (guint i = 0; i < results->blind_spots->len; i++)
        json_array_append_new(blind_spots, blind_spot_data(&tables, results->blind_spots->pdata[i]));

    json_t *data = overview_data(report);
    json_object_set_new(data, "blind_spots", blind_spots);
    json_object_set_new(data, "files", tables.files);
    json_object_set_new(data, "steps", tables.steps);
    json_object_set_new(data, "findings", findings);
    json_object_set_new(data, "rules", rules_data(report, carried));
    json_object_set_new(data, "handlers", handlers);
    return data;
}

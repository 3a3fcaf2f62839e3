/* The json format: the stored form of the results, plus a summary and what needs the sources. */
#include "db/results/results_json.h"
#include "reports/formats.h"
#include "reports/summary.h"

static void add_character(Sources *sources, json_t *owner, const char *key, const Location *at)
{
    if (at->file)
        json_object_set_new(json_object_get(owner, key), "character",
                            json_integer(at->column ? sources_columns(sources, at).start : 0));
}

static void add_to_steps(Sources *sources, const json_t *list, const GPtrArray *steps)
{
    for (guint i = 0; i < steps->len; i++)
        add_character(sources, json_array_get(list, i), "location", &((const Step *)steps->pdata[i])->at);
}

static void add_to_finding(Sources *sources, json_t *object, const Finding *finding)
{
    add_character(sources, object, "location", &finding->at);
    add_character(sources, object, "subject_location", &finding->subject_at);
    add_character(sources, json_object_get(object, "trigger"), "location", &finding->trigger.at);
    add_to_steps(sources, json_object_get(object, "other_places"), finding->other_places);
    for (guint i = 0; i < finding->parts->len; i++) {
        const json_t *part = json_array_get(json_object_get(object, "flows"), i);
        add_to_steps(sources, json_object_get(part, "steps"),
                     ((const StoryPart *)finding->parts->pdata[i])->steps);
    }
}

static void add_to_handler(Sources *sources, json_t *object, const Handler *handler)
{
    add_character(sources, object, "location", &handler->at);
    for (guint i = 0; i < handler->locks->len; i++) {
        const HandlerLock *lock = handler->locks->pdata[i];
        json_t *entry = json_array_get(json_object_get(object, "locks"), i);
        add_character(sources, entry, "location", &lock->taken_at);
        add_to_steps(sources, json_object_get(entry, "exits"), lock->exits);
    }
}

static void add_to_blind_spot(Sources *sources, json_t *object, const BlindSpot *spot)
{
    add_character(sources, object, "location", &((const Step *)spot->places->pdata[0])->at);
    add_to_steps(sources, json_object_get(object, "places"), spot->places);
}

void write_json(GString *out, const Report *report, Sources *sources)
{
    const Results *results = report->results;
    g_autoptr(json_t) tree = results_to_json_tree(results);
    for (guint i = 0; i < results->findings->len; i++)
        add_to_finding(sources, json_array_get(json_object_get(tree, "findings"), i),
                       results->findings->pdata[i]);
    for (guint i = 0; i < results->handlers->len; i++)
        add_to_handler(sources, json_array_get(json_object_get(tree, "handlers"), i),
                       results->handlers->pdata[i]);
    for (guint i = 0; i < results->blind_spots->len; i++)
        add_to_blind_spot(sources, json_array_get(json_object_get(tree, "blind_spots"), i),
                          results->blind_spots->pdata[i]);

    g_autoptr(json_t) document =
        json_pack("{si s{ss ss} so}", "version", RESULTS_JSON_VERSION, "tool", "name", "exitlint", "version",
                  EXITLINT_VERSION, "summary", summary_json(report));
    json_object_update_missing(document, tree);
    append_json(out, document, JSON_INDENT(2));
    g_string_append_c(out, '\n');
}

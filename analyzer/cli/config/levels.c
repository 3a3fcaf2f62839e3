#include "analyzer/cli/config/levels.h"

#include "analyzer/cli/config/rule_table.h"
#include "db/results/left_out.h"
#include "rules/driver/analysis.h"

#include <xxhash.h>

struct Levels {
    const Config *config;
    RuleChoice *choices; /* these four have one entry for each rule */
    Level *to_run, *highest;
    bool *varies;
    GHashTable *by_file; /* stored path to a Level for each rule */
};

static RuleState top_state(const Config *config, guint rule)
{
    return (RuleState){config->levels[rule] != LEVEL_OFF, config->levels_when_on[rule]};
}

static Level chosen_level(const Levels *levels, guint rule, RuleState state)
{
    bool is_on = levels->choices[rule] == RULE_UNCHOSEN ? state.is_on : levels->choices[rule] == RULE_ON;
    return is_on ? state.level : LEVEL_OFF;
}

static void plan_rule(Levels *levels, guint rule)
{
    const Config *config = levels->config;
    RuleState top = top_state(config, rule);
    Level highest = chosen_level(levels, rule, top);
    for (guint i = 0; i < config->overrides->len; i++) {
        const Override *override = config->overrides->pdata[i];
        Level level = chosen_level(levels, rule, override_rule(override, rule, top, top.level));
        highest = MAX(highest, level);
        levels->varies[rule] |= override_changes_rule(override, rule);
    }
    levels->highest[rule] = highest;
    levels->to_run[rule] = levels->varies[rule] && highest != LEVEL_OFF ? rule_info(rule)->level : highest;
}

Levels *levels_new(const Config *config, const GPtrArray *choices, GError **error)
{
    RuleChoice *chosen = rule_table_choices(choices, error);
    if (!chosen)
        return NULL;
    Levels *levels = g_new(Levels, 1);
    *levels = (Levels){config,
                       chosen,
                       g_new0(Level, rule_count()),
                       g_new0(Level, rule_count()),
                       g_new0(bool, rule_count()),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    for (guint i = 0; i < rule_count(); i++)
        plan_rule(levels, i);
    return levels;
}

void levels_free(Levels *levels)
{
    if (!levels)
        return;
    g_free(levels->choices);
    g_free(levels->to_run);
    g_free(levels->highest);
    g_free(levels->varies);
    g_hash_table_unref(levels->by_file);
    g_free(levels);
}

const Level *levels_to_run(const Levels *levels)
{
    return levels->to_run;
}

guint64 levels_digest(const Levels *levels)
{
    guint64 digest = XXH3_64bits(levels->to_run, rule_count() * sizeof(Level));
    for (guint i = 0; i < rule_count(); i++)
        if (levels->varies[i])
            digest = XXH3_64bits_withSeed(&levels->choices[i], sizeof(RuleChoice), digest);
    return digest;
}

static Level *levels_of_file(const Levels *levels, const char *file)
{
    const Config *config = levels->config;
    Level *all = g_new0(Level, rule_count());
    if (config_excludes(config, file))
        return all;
    g_autofree char *subject = config_subject(config, file);
    g_autoptr(GPtrArray) matching = g_ptr_array_new();
    for (guint i = 0; i < config->overrides->len; i++)
        if (patterns_match(((const Override *)config->overrides->pdata[i])->paths, subject))
            g_ptr_array_add(matching, config->overrides->pdata[i]);
    for (guint rule = 0; rule < rule_count(); rule++) {
        RuleState state = top_state(config, rule);
        for (guint i = 0; i < matching->len; i++)
            state = override_rule(matching->pdata[i], rule, state, config->levels_when_on[rule]);
        all[rule] = chosen_level(levels, rule, state);
    }
    return all;
}

static Level level_in(Levels *levels, guint rule, const char *file)
{
    if (!file)
        return chosen_level(levels, rule, top_state(levels->config, rule));
    Level *all = g_hash_table_lookup(levels->by_file, file);
    if (!all)
        g_hash_table_insert(levels->by_file, g_strdup(file), all = levels_of_file(levels, file));
    return all[rule];
}

Level levels_at(Levels *levels, const char *rule, const char *file)
{
    guint index = 0;
    return rule_table_find(rule, &index, NULL) ? level_in(levels, index, file) : LEVEL_OFF;
}

static bool depends_on_file(const Config *config)
{
    return config->overrides->len || config->excludes->len;
}

static Level level_or_highest(const char *rule, const char *file, void *data)
{
    Levels *levels = data;
    guint index = 0;
    if (!rule_table_find(rule, &index, NULL))
        return LEVEL_OFF;
    return file ? level_in(levels, index, file) : levels->highest[index];
}

Loudness levels_loudness(Levels *levels)
{
    return (Loudness){depends_on_file(levels->config) ? level_or_highest : NULL, levels};
}

static const char turned_off[] = "the configuration turns the rule off in this file, or excludes it";

/* Returns the highest level among the places that stay. */
static Level drop_silent_places(Levels *levels, guint rule, Finding *finding, Results *results)
{
    Level highest = LEVEL_OFF;
    for (guint i = finding->other_places->len; i-- > 0;) {
        Level level = level_in(levels, rule, ((const Step *)finding->other_places->pdata[i])->at.file);
        highest = MAX(highest, level);
        if (level == LEVEL_OFF) {
            results_leave_out_place(results, finding, finding->other_places->pdata[i], turned_off);
            g_ptr_array_remove_index(finding->other_places, i);
            finding->count--;
        }
    }
    return highest;
}

/* Returns whether the finding stays. */
static bool apply_to(Levels *levels, Finding *finding, Results *results)
{
    guint rule = 0;
    if (!rule_table_find(finding->rule, &rule, NULL))
        return true;
    Level own = level_in(levels, rule, finding->at.file);
    Level others = drop_silent_places(levels, rule, finding, results);
    Level level = MAX(own, others);
    if (levels->varies[rule])
        finding->level = analysis_level(finding, rule, level);
    return level != LEVEL_OFF;
}

void levels_apply(Levels *levels, Results *results)
{
    const Config *config = levels->config;
    if (!depends_on_file(config))
        return;
    for (guint i = results->findings->len; i-- > 0;) {
        Finding *finding = results->findings->pdata[i];
        if (apply_to(levels, finding, results))
            continue;
        results->turned_off_count += !finding->at.file || !config_excludes(config, finding->at.file);
        results_leave_out(results, finding, turned_off);
        g_ptr_array_remove_index(results->findings, i);
    }
    results_sort(results);
}

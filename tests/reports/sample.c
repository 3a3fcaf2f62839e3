#include "tests/reports/sample.h"

#include <string.h>

static const RuleInfo rule_table[] = {
    {"throwing-dealloc", LEVEL_ERROR, true, "An exception can leave a destructor.", "# throwing-dealloc\n"},
    {"exit-deadlock", LEVEL_ERROR, true, "A lock is held across exit, and a handler takes it.",
     "# exit-deadlock\n\nIt **hangs** in `exit()`; see [models](../models.md).\n\n## Example\n\n"
     "```c\nif (a < b) {\n\n    exit(1);\n}\n```\n\n- one\n  more\n- two\n\n| a | b |\n|---|---|\n| 1 | 2 "
     "|\n"},
    {"library-exit", LEVEL_NOTE, false, "A library ends its host.", "# library-exit\n"},
};

GPtrArray *sample_rules(void)
{
    GPtrArray *rules = g_ptr_array_new();
    for (gsize i = 0; i < G_N_ELEMENTS(rule_table); i++)
        g_ptr_array_add(rules, (gpointer)&rule_table[i]);
    return rules;
}

static GBytes *read_sample(const char *file, void *data)
{
    GBytes *content = g_hash_table_lookup(((Sample *)data)->files, file);
    return content ? g_bytes_ref(content) : NULL;
}

int sample_set_up(void **state)
{
    Sample *sample = g_new0(Sample, 1);
    sample->results = results_new();
    sample->results->unit_count = 3;
    sample->rules = sample_rules();
    sample->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    sample->report = (Report){
        .results = sample->results, .rules = sample->rules, .read_source = read_sample, .data = sample};
    sample->output = g_string_new(NULL);
    *state = sample;
    return 0;
}

int sample_tear_down(void **state)
{
    Sample *sample = *state;
    results_free(sample->results);
    g_ptr_array_unref(sample->rules);
    g_hash_table_unref(sample->files);
    g_string_free(sample->output, TRUE);
    json_decref(sample->parsed);
    g_free(sample);
    return 0;
}

void sample_file(Sample *sample, const char *path, const char *content)
{
    g_hash_table_insert(sample->files, g_strdup(path), g_bytes_new(content, strlen(content)));
}

Finding *sample_finding(Sample *sample, const char *rule, Level level, const char *file, guint line)
{
    Finding *finding = finding_new(rule, level);
    finding->message = g_strdup_printf("fault %u", sample->results->findings->len + 1);
    finding->at = (Location){.file = g_strdup(file), .line = line, .column = line ? 1 : 0};
    g_ptr_array_add(sample->results->findings, finding);
    return finding;
}

Step *sample_step(StoryPart *part, const char *file, guint line, const char *text)
{
    Step *step = steps_add(part->steps);
    step->at = (Location){.file = g_strdup(file), .line = line, .column = 1};
    step->text = g_strdup(text);
    step->in_system_header = file && g_path_is_absolute(file);
    return step;
}

void sample_verdict(Finding *finding, Verdict verdict, const char *trigger, const char *file, guint line)
{
    g_free(finding->trigger.text);
    g_free(finding->trigger.at.file);
    finding->verdict = verdict;
    finding->trigger =
        (Trigger){TRIGGER_OUTSIDE, g_strdup(trigger), {g_strdup(file), line, file ? 1 : 0, 0}, {0}};
}

void sample_place(Finding *finding, const char *file, guint line, const char *function)
{
    *steps_add(finding->other_places) =
        (Step){.at = {g_strdup(file), line, 1, 0}, .function = g_strdup(function)};
    finding->count++;
}

Finding *sample_deadlock(Sample *sample)
{
    sample_file(sample, "device.cpp",
                "\n\n\n  Guard guard(globalsMutex);\n  modules.push_back(build(source));\n");
    Finding *finding = sample_finding(sample, "exit-deadlock", LEVEL_ERROR, "device.cpp", 5);
    finding->at.column = 21;
    finding->at.width = 13;
    g_free(finding->message);
    finding->message = g_strdup("'Device::globalsMutex' is held across a call that can exit");
    finding->function = g_strdup("Device::moduleFor");
    finding->subject = g_strdup("Device::globalsMutex");
    finding->subject_at = (Location){.file = g_strdup("device.hpp"), .line = 7, .column = 14};
    finding->help = g_strdup("unlock before the call");
    finding->fingerprint = g_strdup("00c0ffee");
    StoryPart *holding = finding_add_part(finding, "holding", 0);
    sample_step(holding, "device.cpp", 4, "Device::moduleFor locks 'globalsMutex'");
    sample_step(holding, "opencl.cpp", 9, "calls clBuildProgram");
    StoryPart *at_exit = finding_add_part(finding, "at exit", 0);
    Step *handler = sample_step(at_exit, "driver.cpp", 16, "stop runs, registered with atexit");
    handler->first_line = 15;
    handler->last_line = 20;
    sample_step(at_exit, "device.cpp", 10, "locks 'globalsMutex' again and waits forever");
    return finding;
}

Finding *sample_named(Sample *sample, const char *text)
{
    sample_file(sample, text, text);
    Finding *finding = sample_finding(sample, "exit-deadlock", LEVEL_ERROR, text, 1);
    g_free(finding->message);
    finding->message = g_strdup(text);
    finding->function = g_strdup(text);
    finding->subject = g_strdup(text);
    finding->help = g_strdup(text);
    finding->cause = g_strdup(text);
    g_ptr_array_add(finding->assumptions, g_strdup(text));
    sample_step(finding_add_part(finding, text, 0), text, 1, text)->function = g_strdup(text);
    sample_verdict(finding, VERDICT_SUPPORTED, text, text, 1);
    g_ptr_array_add(finding->evidence, g_strdup(text));
    sample_place(finding, text, 1, text);
    return finding;
}

void sample_gaps(Sample *sample)
{
    sample->results->unit_count = 5;
    results_add_problem(sample->results, UNIT_INCOMPLETE, "a.c", "'config.h' file not found");
    results_add_problem(sample->results, UNIT_FAILED, "b.c", "the worker crashed");
    results_add_problem(sample->results, UNIT_UNCHECKED, "c.c", "out of time");
    results_add_problem(sample->results, UNIT_SKIPPED, "d.S", "assembly");
    g_ptr_array_add(sample->results->limitations, g_strdup("too many branches in parse"));
}

const char *sample_keep(Sample *sample, GString *output)
{
    g_string_free(sample->output, TRUE);
    sample->output = output;
    assert_true(g_utf8_validate_len(output->str, output->len, NULL));
    return output->str;
}

const char *sample_render(Sample *sample, ReportFormat format)
{
    return sample_keep(sample, report_render(&sample->report, format));
}

json_t *sample_json(Sample *sample, ReportFormat format)
{
    json_decref(sample->parsed);
    sample->parsed = json_loads(sample_render(sample, format), JSON_REJECT_DUPLICATES, NULL);
    assert_non_null(sample->parsed);
    return sample->parsed;
}

json_t *json_at(json_t *value, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, "/", -1);
    for (char **key = keys; *key; key++)
        value = json_is_array(value) ? json_array_get(value, g_ascii_strtoull(*key, NULL, 10))
                                     : json_object_get(value, *key);
    return value;
}

const char *text_at(json_t *value, const char *path)
{
    const char *text = json_string_value(json_at(value, path));
    return text ? text : "(not a string)";
}

json_int_t number_at(json_t *value, const char *path)
{
    const json_t *number = json_at(value, path);
    return json_is_integer(number) ? json_integer_value(number) : -1;
}

guint occurrences(const char *text, const char *part)
{
    guint count = 0;
    for (const char *found = strstr(text, part); found; found = strstr(found + 1, part))
        count++;
    return count;
}

void assert_has(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("missing:\n%s\nin:\n%.3000s", part, text);
}

void assert_lacks(const char *text, const char *part)
{
    if (strstr(text, part))
        fail_msg("unwanted:\n%s\nin:\n%.3000s", part, text);
}

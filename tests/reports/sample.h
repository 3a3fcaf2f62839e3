/* Results and sources in memory, and assertions on what is written from them. */
#pragma once

#include "db/results/results_json.h"
#include "reports/formats/render.h"
#include "tests/support/testing.h"

/* Has everything that one of the formats must escape. */
#define AWKWARD "a,b:c%0A\"d'e</script>{f}`ü 日本"

typedef struct {
    Results *results; /* starts with three units and no findings */
    GPtrArray *rules;
    GHashTable *files; /* path -> GBytes */
    Report report;
    GString *output; /* of the latest sample_render() */
    json_t *parsed;  /* of the latest sample_json() */
} Sample;

int sample_set_up(void **state);
int sample_tear_down(void **state);
#define SAMPLE_TEST(test) cmocka_unit_test_setup_teardown(test, sample_set_up, sample_tear_down)

GPtrArray *sample_rules(void);
void sample_file(Sample *sample, const char *path, const char *content);
Finding *sample_finding(Sample *sample, const char *rule, Level level, const char *file, guint line);
Step *sample_step(StoryPart *part, const char *file, guint line, const char *text);

/* Gives the finding a verdict and an `outside` trigger, which has no place if `file` is NULL. */
void sample_verdict(Finding *finding, Verdict verdict, const char *trigger, const char *file, guint line);

/* Makes the finding stand for one more place. */
void sample_place(Finding *finding, const char *file, guint line, const char *function);

/* A lock held in device.cpp across a call that exits, and taken again by a handler in driver.cpp. */
Finding *sample_deadlock(Sample *sample);

/* A finding with `text` as its file and as each of its names. */
Finding *sample_named(Sample *sample, const char *text);

/* One unit of each kind of problem, out of five, and a limitation. */
void sample_gaps(Sample *sample);

/* These assert that the output is UTF-8. The sample owns the result. */
const char *sample_keep(Sample *sample, GString *output);
const char *sample_render(Sample *sample, ReportFormat format);
json_t *sample_json(Sample *sample, ReportFormat format);

/* The value at a path such as "runs/0/results", or NULL. */
json_t *json_at(json_t *value, const char *path);
#define assert_text_at(value, path, text) assert_string_equal(text_at((value), (path)), (text))
#define assert_number_at(value, path, number) assert_int_equal(number_at((value), (path)), (number))
const char *text_at(json_t *value, const char *path);
json_int_t number_at(json_t *value, const char *path);

guint occurrences(const char *text, const char *part);
void assert_has(const char *text, const char *part);
void assert_lacks(const char *text, const char *part);

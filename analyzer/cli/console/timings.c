#include "analyzer/cli/console/timings.h"

#include <stdio.h>
#include <sys/resource.h>

void timings_lap(Timings *timings, TimedPhase phase)
{
    gint64 now = g_get_monotonic_time();
    timings->seconds[phase] += (double)(now - timings->lap_start) / G_USEC_PER_SEC;
    timings->lap_start = now;
}

void timings_add_base(Timings *timings, const Timings *base, const IndexReport *index)
{
    timings_lap(timings, TIMED_BASE);
    timings->has_base = true;
    timings->reused_base = base->reused_results;
    timings->parsed_for_base += index->parsed;
}

static void print_row(const char *name, double seconds)
{
    fprintf(stderr, "  %-34s %9.3f\n", name, seconds);
}

static void print_rule_parts(const AnalysisCosts *costs, double whole)
{
    gint64 parts = costs->link + costs->summaries + costs->looks + costs->survey + costs->views;
    print_row("  link and resolve calls", (double)costs->link / G_USEC_PER_SEC);
    print_row("  summarise", (double)costs->summaries / G_USEC_PER_SEC);
    print_row("  find candidates and tell them", whole - (double)parts / G_USEC_PER_SEC);
    print_row("  take a second look", (double)costs->looks / G_USEC_PER_SEC);
    print_row("  survey the blind spots", (double)costs->survey / G_USEC_PER_SEC);
    print_row("  make the graph's rows", (double)costs->views / G_USEC_PER_SEC);
}

static void print_wall_time(const Timings *timings, const IndexReport *index)
{
    fputs("Wall-clock seconds:\n", stderr);
    print_row("read the project and its settings", timings->seconds[TIMED_SETUP]);
    if (timings->has_base)
        print_row(timings->reused_base ? "reuse the base's findings" : "analyse the base",
                  timings->seconds[TIMED_BASE]);
    print_row("index", timings->seconds[TIMED_INDEX]);
    print_row("  find what changed", index->check_seconds);
    print_row("  plan the parses", index->plan_seconds);
    print_row("  wait for workers", index->wait_seconds);
    print_row("  store facts", index->store_seconds);
    print_row("load facts and summaries", timings->seconds[TIMED_LOAD]);
    print_row("apply the rules", timings->seconds[TIMED_RULES]);
    print_rule_parts(&timings->rules, timings->seconds[TIMED_RULES]);
    print_row(timings->reused_results ? "reuse stored results" : "store results",
              timings->seconds[TIMED_RESULTS]);
    print_row("report", timings->seconds[TIMED_REPORT]);
    double total = 0;
    for (int phase = 0; phase < TIMED_COUNT; phase++)
        total += timings->seconds[phase];
    print_row("total", total);
}

void timings_print(const Timings *timings, const IndexReport *index)
{
    print_wall_time(timings, index);
    fputs("Processor seconds in workers:\n", stderr);
    print_row("scan includes", index->scan_seconds);
    print_row("precompile headers", index->pch_seconds);
    print_row("parse", index->parse_seconds);
    print_row("extract facts", index->extract_seconds);
    fprintf(stderr, "Units: %u, parsed %u, with a precompiled header %u; headers precompiled: %u\n",
            index->units, index->parsed, index->with_pch, index->pch_built);
    if (timings->has_base)
        fprintf(stderr, "Base: parsed %u\n", timings->parsed_for_base);
    fprintf(stderr, "Summaries: computed %u, reused %u\n", timings->computed_summaries,
            timings->reused_summaries);
    fprintf(stderr, "Searches of the second look: replayed %u, reused %u\n", timings->rules.replayed,
            timings->rules.reused);
    struct rusage self = {0}, workers = {0};
    getrusage(RUSAGE_SELF, &self);
    getrusage(RUSAGE_CHILDREN, &workers);
    fprintf(stderr, "Peak memory: %ld MiB here, %ld MiB in a worker\n", self.ru_maxrss / 1024,
            workers.ru_maxrss / 1024);
}

/* What the HTML report's script reads. This is private to the report; the json format is the stable one.
 *
 *   project, version, headline, coverage, summary, problems, limitations
 *   lists_unproven: whether the switch for the findings that are `optional` starts on
 *   absent:   {change, fixed, unjudged}: [{id, rule, message, path, line, function, subject, reason}], the
 *             findings that a change removed, and the baseline's entries that have none
 *   untried:  in the report of `exitlint confirm`, a sentence on what it left out
 *   rules:    {id: {summary, page}}, for the rules that have findings
 *   files:    [{path, lines: {number: text}, commented: {number: true}}]; only lines near a step are kept,
 *             and `commented` has those that start inside a block comment; a file that has changed
 *             since the analysis has no lines, and is marked `outdated`
 *   steps:    [{file, line, from, to, source, text, function, system, kind, subject}], each stored once;
 *             `file` is an index, `from` and `to` count characters of the shown line, and `source` replaces
 *             a line that was cut
 *   findings: [{id, rule, level, message, at, signature, subject, declared, flows: [{label, thread, steps}],
 *             assumptions, verdict, explained, evidence, trigger, help, throws, cause, count, places, known,
 *             beyond, reason, worse, optional}], where
 *             `at`, `declared`, `steps`, `trigger` and `places` are indices of steps, and `explained` is the
 *             verdict with its meaning; one that was tried has a `confirmation`: {outcome, text, injected,
 *             caveat, stack}
 *   handlers: [{name, phase, at, locks: [{lock, at, exits: [{at, finding, handler, reason}]}]}], likewise;
 *             an exit has the id of its finding and any other handler that this tells of, or why it has none
 *   blind_spots: [{kind, text, remedy, places}], where `remedy` is a list of lines
 *
 * A field that would be empty may be absent. */
#pragma once

#include "reports/sources.h"

#include <jansson.h>

json_t *html_data(const Report *report, Sources *sources);

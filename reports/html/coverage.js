/* How much of the project the findings speak for. */
/* global data, el, number, counted, groupBy, inBatches, prose, sentence, place, within, address, adviceFor */
/* exported coverageBar, coveragePage */

const PROBLEMS_AT_FIRST = 10;
const PLACES_OF_A_GAP = 3;

const UNIT_STATES = [
    ["analysed", "Analysed in full", ""],
    ["failed", "Failed", "These units could not be parsed at all."],
    ["unchecked", "Unchecked", "The run ended before it reached these units."],
    ["incomplete", "Incomplete", "These units had parse errors. What was understood of them was analysed."],
    ["skipped", "Skipped", "These entries of the compile database are not C or C++."],
];

const OMISSIONS = [
    ["suppressed", "suppressed by a comment"],
    ["turned_off", "in files where the configuration turns the rule off"],
    ["below_level", "below the lowest level shown (--min-level)"],
    ["elsewhere", "not brought by the change, or not in the named files"],
];

function coverageBar() {
    const {units} = data.summary;
    return el("span.bar", {"aria-hidden": "true"}, UNIT_STATES.filter(([state]) => units[state])
        .map(([state]) => el(`span.${state}`, {style: `flex-grow: ${units[state]}`})));
}

const withCode = (text) => text.split(/`([^`]+)`/).map((piece, index) => index % 2 ? el("code", piece) : piece);

/* A table for each piece of advice, with the gaps that it is for. */
function advisedTables(kind, gaps, causeOf, row) {
    return [...groupBy(gaps, (gap) => adviceFor(kind, causeOf(gap)))].map(([{hides, remedy}, members]) => el("div.table",
        el("dl.gap-advice", el("dt", "What it can hide"), el("dd", hides), el("dt", "What to do"), el("dd", withCode(remedy))),
        inBatches(members, PROBLEMS_AT_FIRST, row)));
}

/* Units with one cause share a row, and the commonest cause is first, since one fix mends them all. */
function problemSection([state, title, meaning]) {
    const causes = [...groupBy(data.problems.filter(({kind}) => kind === state), ({cause}) => cause)]
        .sort(([, a], [, b]) => b.length - a.length);
    const row = ([cause, units]) => el("div.problem", el("span", cause),
        el("div", inBatches(units, PLACES_OF_A_GAP, ({file}) => el("code", file))));
    return causes.length > 0 &&
        el("section", el("h3", title), el("p.lead", meaning), advisedTables(state, causes, ([cause]) => cause, row));
}

function limitationSection() {
    return data.limitations.length > 0 && el("section", el("h3", "Gaps in the analysis"),
        advisedTables("limited", data.limitations, String, (line) => el("div.limitation", line)));
}

function blindSpot({kind, text, remedy, places}) {
    const [words, ...model] = remedy;
    const row = (step) => el("div.where", {title: step.text}, place(step), within(step));
    return el("div.blind", el("p", el("span.badge", kind), " ", prose(text)),
        inBatches(places.map((index) => data.steps[index]), PLACES_OF_A_GAP, row),
        el("p.remedy", el("strong", "What to do: "), withCode(words)), model.length > 0 && el("pre", model.join("\n")));
}

function blindSection() {
    return data.blind_spots.length > 0 && el("section", el("h3", "Blind spots"),
        el("p.lead", "Each could hide a finding. The worst is first."), el("div.table", data.blind_spots.map(blindSpot)));
}

function omissionSection() {
    const {summary} = data;
    const carried = data.findings.filter(({verdict, known}) => verdict === "unproven" && !known).length;
    const lines = [
        ...OMISSIONS.filter(([key]) => summary[key]).map(([key, why]) => `${counted(summary[key], "finding")} ${why}`),
        summary.unproven > carried && `${counted(summary.unproven - carried, "unproven finding")} (--unproven lists them)`,
        summary.unjudged > 0 && el("a.link", {href: address({view: "fixed"})}, "Entries of the baseline that could not be judged"),
        ...(summary.change?.notes || []).map(sentence),
    ].filter(Boolean);
    return lines.length > 0 && el("section", el("h3", "Not in this report"), el("div.table", lines.map((line) => el("div", line))));
}

function coveragePage() {
    const {units} = data.summary;
    const tile = ([state, title]) => el(`div.tile.${state}${units[state] ? "" : ".zero"}`,
        el("strong", number(units[state])), el("span", title));
    return el("div.sheet", el("h2", "Coverage"), el("p.lead", [data.headline, data.coverage, data.untried].filter(Boolean).join(" ")),
        coverageBar(), el("div.tiles", UNIT_STATES.map(tile)),
        UNIT_STATES.map(problemSection), limitationSection(), blindSection(), omissionSection(),
        el("p.colophon", `Written by exitlint ${data.version}.`));
}

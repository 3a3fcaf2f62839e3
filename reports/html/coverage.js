/* How much of the project the findings speak for. */
/* global data, el, number, counted, inBatches, prose, place, within */
/* exported coverageBar, coveragePage */

const PROBLEMS_AT_FIRST = 20;
const BLIND_PLACES_AT_FIRST = 3;

const UNIT_STATES = [
    ["analysed", "Analysed in full", ""],
    ["failed", "Failed", "Nothing is known about these units. The next run tries them again."],
    ["unchecked", "Unchecked", "The run ended before it reached these units."],
    ["incomplete", "Incomplete", "These units had parse errors. What was understood of them was analysed."],
    ["skipped", "Skipped", "These entries of the compile database are not C or C++."],
];

const OMISSIONS = [
    ["suppressed", "suppressed by a comment"],
    ["below_level", "below the lowest level shown (--min-level)"],
    ["elsewhere", "not brought by the change, or not in the named files"],
    ["fixed", "in the baseline, and now fixed"],
];

function coverageBar() {
    const {units} = data.summary;
    return el("span.bar", {"aria-hidden": "true"}, UNIT_STATES.filter(([state]) => units[state])
        .map(([state]) => el(`span.${state}`, {style: `flex-grow: ${units[state]}`})));
}

function problemSection([state, title, meaning]) {
    const problems = data.problems.filter(({kind}) => kind === state);
    const row = ({file, cause}) => el("div.problem", el("code", file), el("span", cause));
    return problems.length > 0 &&
        el("section", el("h3", title), el("p.lead", meaning), el("div.table", inBatches(problems, PROBLEMS_AT_FIRST, row)));
}

function listSection(title, lines) {
    return lines.length > 0 && el("section", el("h3", title),
        el("div.table", inBatches(lines, PROBLEMS_AT_FIRST, (line) => el("div", line))));
}

function blindSpot({kind, text, remedy, places}) {
    const [sentence, ...model] = remedy;
    const row = (step) => el("div.where", {title: step.text}, place(step), within(step));
    return el("div.blind", el("p", el("span.badge", kind), " ", prose(text)),
        inBatches(places.map((index) => data.steps[index]), BLIND_PLACES_AT_FIRST, row),
        el("p.lead", sentence), model.length > 0 && el("pre", model.join("\n")));
}

function blindSection() {
    return data.blind_spots.length > 0 && el("section", el("h3", "Blind spots"),
        el("p.lead", "Each could hide a finding. The worst is first."), el("div.table", data.blind_spots.map(blindSpot)));
}

function coveragePage() {
    const {summary} = data;
    const tile = ([state, title]) => el(`div.tile.${state}${summary.units[state] ? "" : ".zero"}`,
        el("strong", number(summary.units[state])), el("span", title));
    const omitted = OMISSIONS.filter(([key]) => summary[key]).map(([key, why]) => `${counted(summary[key], "finding")} ${why}`);
    if (data.unlisted)
        omitted.push(`${counted(data.unlisted, "unproven finding")} (--unproven lists them)`);
    return el("div.sheet", el("h2", "Coverage"), el("p.lead", [data.headline, data.coverage, data.untried].filter(Boolean).join(" ")),
        coverageBar(), el("div.tiles", UNIT_STATES.map(tile)),
        UNIT_STATES.map(problemSection),
        listSection("Where the analysis was coarser", data.limitations),
        blindSection(),
        listSection("Not in this report", omitted),
        el("p.colophon", `Written by exitlint ${data.version}.`));
}

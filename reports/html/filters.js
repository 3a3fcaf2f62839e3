/* The order of the findings, and the controls that narrow them. */
/* global data, byId, el, number, counted, groupBy, pathOf, placeOf, stepsOf */
/* exported FILTERS, LEVELS, arrangeFindings, showsUnproven, isInSight, filterFindings, Controls */

const FILTERS = ["text", "level", "rule", "path", "baseline"];
const LEVELS = ["error", "warning", "note"];

/* Puts new findings before known ones, and the optional last, and gives each the `group` of those with its cause. */
function arrangeFindings(findings) {
    const weight = ({optional, known}) => (optional ? 2 : 0) + (known ? 1 : 0);
    const sorted = [...findings].sort((a, b) => weight(a) - weight(b));
    const causeOf = (finding) => finding.cause === undefined ? finding : `${finding.rule} ${finding.cause}`;
    for (const group of groupBy(sorted, causeOf).values())
        for (const finding of group)
            finding.group = group;
    return sorted;
}

const showsUnproven = (state) => state.unproven ? state.unproven === "on" : data.lists_unproven;
const isInSight = (finding, state) => !finding.optional || showsUnproven(state);

function searchable(finding) {
    if (!finding.searchable) {
        const steps = [data.steps[finding.at], ...stepsOf(finding), ...finding.places.map((index) => data.steps[index])];
        if (finding.trigger !== undefined)
            steps.push(data.steps[finding.trigger]);
        const words = steps.flatMap((step) => [step.text, step.function, placeOf(step)]);
        finding.searchable = {
            paths: steps.map(pathOf).join("\n").toLowerCase(),
            text: [finding.message, finding.rule, finding.subject, finding.cause, finding.verdict, finding.confirmation?.outcome,
                finding.id, ...words].join("\n").toLowerCase(),
        };
    }
    return finding.searchable;
}

const standingOf = (finding) => finding.known ? "known" : "new";

/* A path matches any file on the finding's path. Every word of the text must occur. */
function filterFindings(findings, {rule, level, baseline, path, text}) {
    const words = text.toLowerCase().split(/\s+/).filter(Boolean);
    const folder = path.trim().toLowerCase();
    return findings.filter((finding) =>
        (!rule || finding.rule === rule) &&
        (!level || finding.level === level) &&
        (!baseline || baseline === standingOf(finding)) &&
        (!folder || searchable(finding).paths.includes(folder)) &&
        words.every((word) => searchable(finding).text.includes(word)));
}

const CHOICES = {level: ({level}) => level, rule: ({rule}) => rule, baseline: standingOf};

class Controls {
    /* `change` is given a part of the state, and whether that only goes on with the text that was typed last. */
    constructor(change) {
        this.typing = null;
        this.addChoices("level", LEVELS);
        this.addChoices("rule", [...new Set(data.findings.map(CHOICES.rule))].sort());
        this.addChoices("baseline", ["new", "known"]);
        byId("filter-baseline").hidden = !data.summary.has_baseline;
        const optional = data.findings.filter((finding) => finding.optional).length;
        byId("switch").hidden = !optional;
        byId("switch").append(`Show ${counted(optional, "unproven finding")}`);

        for (const filter of FILTERS)
            this.listen(filter, change);
        byId("filter-unproven").addEventListener("change", ({target}) => change({unproven: target.checked ? "on" : "off"}));
        byId("clear").addEventListener("click", () => change(Object.fromEntries(FILTERS.map((filter) => [filter, ""]))));
        byId("filters").addEventListener("submit", (event) => event.preventDefault());
        for (const event of ["focusout", "hashchange"])
            addEventListener(event, () => this.typing = null);
    }

    addChoices(filter, values) {
        byId(`filter-${filter}`).append(...values.map((value) => el("option", {value})));
    }

    listen(filter, change) {
        const control = byId(`filter-${filter}`);
        const isText = control.matches("input");
        control.addEventListener(isText ? "input" : "change", () => {
            change({[filter]: control.value}, this.typing === control);
            this.typing = isText ? control : null;
        });
    }

    countChoices(findings) {
        for (const [filter, valueOf] of Object.entries(CHOICES)) {
            const groups = groupBy(findings, valueOf);
            for (const option of [...byId(`filter-${filter}`).options].slice(1))
                option.textContent = `${option.value} (${number(groups.get(option.value)?.length || 0)})`;
        }
    }

    /* Of the findings that are `inSight`, the filters keep `kept`. */
    show(state, inSight, kept) {
        for (const filter of FILTERS)
            if (byId(`filter-${filter}`).value !== state[filter])
                byId(`filter-${filter}`).value = state[filter];
        byId("filter-unproven").checked = showsUnproven(state);
        this.countChoices(inSight);
        const isFiltered = FILTERS.some((filter) => state[filter]);
        byId("clear").hidden = !isFiltered;
        byId("shown").textContent = (isFiltered ? `${number(kept.length)} of ` : "") + counted(inSight.length, "finding");
    }
}

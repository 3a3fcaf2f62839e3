/* The bar at the top, whose counts link to what they count, and the banner under it. */
/* global data, byId, el, number, counted, address, LEVELS, coverageBar, hasAbsent */
/* exported showHeader */

function levelCounts() {
    const {summary} = data;
    const baseline = summary.has_baseline ? "new" : "";
    const count = (level) => summary[`${level}s`] > 0 && el(`a.count.${level}`, {href: address({level, baseline})},
        counted(summary[`${level}s`], `${baseline} ${level}`.trim()));
    const isSeveral = summary.errors + summary.warnings + summary.notes > 1;
    return [...LEVELS.map(count), isSeveral && el("span.causes", `from ${counted(summary.causes, "cause")}`)];
}

function otherCounts() {
    const tally = (test) => data.findings.filter(test).length;
    const count = (selector, size, words, state) => size > 0 && el(selector, {href: address(state)}, `${number(size)} ${words}`);
    const spots = data.blind_spots.length;
    return [
        count("a.count.unproven", tally(({optional}) => optional), "unproven", {unproven: "on", level: "note", text: "unproven"}),
        count("a.count", tally(({known, optional}) => known && !optional), "known", {baseline: "known"}),
        count("a.count.blind-spots", spots, spots === 1 ? "blind spot" : "blind spots", {view: "coverage"}),
        ...Object.entries(data.summary.confirmations || {}).map(([outcome, size]) =>
            count(`a.count.outcome.${outcome}`, size, outcome, {unproven: "on", text: outcome})),
        count("a.count.fixed", data.absent.fixed.length || data.absent.change.length, "fixed", {view: "fixed"}),
    ];
}

function showBanner() {
    const others = data.limitations.length ? ` The analysis left ${counted(data.limitations.length, "gap")}.` : "";
    byId("incomplete").hidden = data.summary.complete;
    byId("incomplete").href = address({view: "coverage"});
    byId("incomplete").append(el("strong", "Findings may be missing."), ` ${data.coverage}${others} `, el("u", "See why, and what to do"));
}

function showHeader() {
    const {units} = data.summary;
    byId("project").textContent = data.project || "";
    byId("tab-fixed").hidden = !hasAbsent();
    byId("summary").append(el("span.counts", levelCounts(), otherCounts()),
        el("a.units", {href: address({view: "coverage"}), title: data.coverage}, coverageBar(),
            `${number(units.analysed)} of ${counted(units.total, "unit")}`));
    showBanner();
}

/* The state of the page is its address: the view, the filters and the finding. Everything else follows from that. */
/* global data, byId, el, number, counted, address, groupByCause, filterFindings, FindingList, Detail, exitMap,
   coverageBar, coveragePage */

const FILTERS = ["text", "level", "rule", "path", "baseline"];
const LEVELS = ["error", "warning", "note"];
const VIEWS = ["findings", "map", "coverage"];
const PAGES = {map: exitMap, coverage: coveragePage};

function readState() {
    const parameters = new URLSearchParams(location.hash.slice(1));
    return Object.fromEntries(["view", ...FILTERS, "finding"].map((key) => [key, parameters.get(key) || ""]));
}

function addOptions(filter, values, valueOf) {
    const counts = new Map();
    for (const finding of data.findings)
        counts.set(valueOf(finding), (counts.get(valueOf(finding)) || 0) + 1);
    for (const value of values || [...counts.keys()].sort())
        byId(`filter-${filter}`).append(el("option", {value}, `${value} (${number(counts.get(value) || 0)})`));
}

function showSummary() {
    const {summary} = data;
    const baseline = summary.has_baseline ? "new" : "";
    const count = (level) => summary[`${level}s`] > 0 && el(`a.count.${level}`, {href: address({level, baseline})},
        counted(summary[`${level}s`], `${baseline} ${level}`.trim()));
    const known = data.findings.filter((finding) => finding.known).length;
    const isSeveral = summary.errors + summary.warnings + summary.notes > 1;
    byId("project").textContent = data.project || "";
    byId("summary").append(el("span.counts", LEVELS.map(count),
        isSeveral && el("span.causes", `from ${counted(summary.causes, "cause")}`),
        data.unlisted > 0 && el("a.count.unproven", {href: address({view: "coverage"}), title: "--unproven lists them"},
            `${number(data.unlisted)} unproven`),
        known > 0 && el("a.count", {href: address({baseline: "known"})}, `${number(known)} known`),
        data.blind_spots.length > 0 && el("a.count.unproven", {href: address({view: "coverage"})},
            counted(data.blind_spots.length, "blind spot")),
        Object.entries(summary.confirmations || {}).filter(([, size]) => size > 0).map(([outcome, size]) =>
            el(`span.count.outcome.${outcome}`, `${number(size)} ${outcome}`)),
        summary.fixed > 0 && el("span.count.fixed", `${number(summary.fixed)} fixed`)),
    el("a.units", {href: address({view: "coverage"}), title: data.coverage}, coverageBar(),
        `${number(summary.units.analysed)} of ${counted(summary.units.total, "unit")}`));

    const coarser = data.limitations.length ? ` The analysis was coarser in ${counted(data.limitations.length, "place")}.` : "";
    byId("incomplete").hidden = summary.complete;
    byId("incomplete").href = address({view: "coverage"});
    byId("incomplete").append(el("strong", "Findings may be missing."), ` ${data.coverage}${coarser} `, el("u", "See why"));
}

function toggleTheme() {
    const root = document.documentElement;
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
}

class Page {
    constructor() {
        this.findings = groupByCause(data.findings);
        this.state = readState();
        const linkTo = (finding) => address({...this.state, finding: finding.id});
        this.detail = new Detail(byId("detail"), linkTo);
        this.list = new FindingList(byId("list"), linkTo);
    }

    /* Changes the state without a new entry in the browser's history. */
    amend(changes) {
        this.state = {...this.state, ...changes};
        this.render();
        history.replaceState(null, "", address(this.state));
    }

    followAddress() {
        this.state = readState();
        this.render();
    }

    render() {
        const current = VIEWS.includes(this.state.view) ? this.state.view : "findings";
        for (const view of VIEWS) {
            byId(`view-${view}`).hidden = view !== current;
            byId(`tab-${view}`).href = address({...this.state, view: view === "findings" ? "" : view}).replace(/^#$/, "#view=findings");
            byId(`tab-${view}`).setAttribute("aria-current", view === current ? "page" : "false");
        }
        if (current === "findings") {
            this.renderFindings();
            return;
        }
        const pane = byId(`view-${current}`);
        if (!pane.firstChild)
            pane.append(PAGES[current]());
        pane.focus();
    }

    renderFindings() {
        const {state} = this;
        for (const filter of FILTERS)
            if (byId(`filter-${filter}`).value !== state[filter])
                byId(`filter-${filter}`).value = state[filter];
        const filtered = FILTERS.some((filter) => state[filter]);
        const shown = filterFindings(this.findings, state);
        byId("clear").hidden = !filtered;
        byId("shown").textContent = (filtered ? `${number(shown.length)} of ` : "") + counted(this.findings.length, "finding");

        const selected = state.finding ? this.findings.find(({id}) => id === state.finding) : shown[0];
        this.list.show(shown, selected);
        if (selected)
            this.detail.show(selected);
        else if (state.finding)
            this.detail.showMessage("That finding is not in this report", "It may be fixed, or the link is to another report.");
        else if (this.findings.length)
            this.detail.showMessage("Nothing matches", "Clear a filter to see more.");
        else
            this.detail.showMessage(data.headline, data.coverage);
    }

    move(distance) {
        const next = this.list.neighbour(distance);
        if (next)
            this.amend({view: "", finding: next.id});
    }

    search() {
        this.amend({view: ""});
        byId("filter-text").select();
    }

    onKey(event) {
        if (event.ctrlKey || event.metaKey || event.altKey || byId("keys").open)
            return;
        if (event.target.matches("input[type=search], select")) {
            if (event.key === "Escape" || (event.key === "Enter" && event.target.matches("input"))) {
                event.preventDefault();
                byId("detail").focus();
            }
            return;
        }
        const action = {
            "j": () => this.move(1),
            "k": () => this.move(-1),
            "s": () => this.detail.toggleContext(),
            "/": () => this.search(),
            "t": toggleTheme,
            "?": () => byId("keys").showModal(),
            "1": () => byId("tab-findings").click(),
            "2": () => byId("tab-map").click(),
            "3": () => byId("tab-coverage").click(),
        }[event.key];
        if (action) {
            event.preventDefault();
            action();
        }
    }
}

function start() {
    showSummary();
    addOptions("level", LEVELS, (finding) => finding.level);
    addOptions("rule", null, (finding) => finding.rule);
    addOptions("baseline", ["new", "known"], (finding) => finding.known ? "known" : "new");
    byId("filter-baseline").hidden = !data.summary.has_baseline;

    const page = new Page();
    for (const filter of FILTERS) {
        const control = byId(`filter-${filter}`);
        control.addEventListener(control.matches("select") ? "change" : "input", () => page.amend({[filter]: control.value, finding: ""}));
    }
    byId("clear").addEventListener("click", () => page.amend(Object.fromEntries(FILTERS.map((filter) => [filter, ""]))));
    byId("theme").addEventListener("click", toggleTheme);
    byId("show-keys").addEventListener("click", () => byId("keys").showModal());
    addEventListener("hashchange", () => page.followAddress());
    addEventListener("keydown", (event) => page.onKey(event));
    page.render();
}

start();

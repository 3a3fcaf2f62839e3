/* Filtering, and the list of findings. Only the rows in sight exist, so its length costs nothing. */
/* global data, el, icon, brief, place, pathOf, placeOf, stepsOf, number */
/* exported groupByCause, filterFindings, FindingList */

const ROW_HEIGHT = 86; /* as .row in the style sheet */
const SPARE_ROWS = 6;
const LARGEST_OPEN_GROUP = 3;
const MEMBERS_NAMED = 4;

/* Gives each finding its `group`, and returns the findings with each group together, at the place of its best. */
function groupByCause(findings) {
    const groups = new Map();
    for (const finding of findings) {
        const key = finding.cause === undefined ? finding : `${finding.rule} ${finding.cause}`;
        finding.group = groups.get(key) || [];
        finding.group.push(finding);
        groups.set(key, finding.group);
    }
    return [...groups.values()].flat();
}

function searchable(finding) {
    if (!finding.searchable) {
        const steps = [data.steps[finding.at], ...stepsOf(finding)];
        const words = steps.flatMap((step) => [step.text, step.function, placeOf(step)]);
        finding.searchable = {
            paths: steps.map(pathOf).join("\n").toLowerCase(),
            text: [finding.message, finding.rule, finding.subject, finding.cause, ...words].join("\n").toLowerCase(),
        };
    }
    return finding.searchable;
}

/* A path matches any file on the finding's path. Every word of the text must occur. */
function filterFindings(findings, {rule, level, baseline, path, text}) {
    const words = text.toLowerCase().split(/\s+/).filter(Boolean);
    const folder = path.trim().toLowerCase();
    return findings.filter((finding) =>
        (!rule || finding.rule === rule) &&
        (!level || finding.level === level) &&
        (!baseline || (baseline === "known") === Boolean(finding.known)) &&
        (!folder || searchable(finding).paths.includes(folder)) &&
        words.every((word) => searchable(finding).text.includes(word)));
}

class FindingList {
    /* `linkTo` gives the address of a finding. */
    constructor(viewport, linkTo) {
        this.viewport = viewport;
        this.canvas = viewport.firstElementChild;
        this.linkTo = linkTo;
        this.findings = [];
        this.rows = [];
        this.selected = null;
        this.opened = new Map();
        viewport.addEventListener("scroll", () => this.paint());
        new ResizeObserver(() => this.paint()).observe(viewport);
    }

    show(findings, selected) {
        if (selected && selected !== this.selected)
            this.opened.set(selected.group, this.isOpen(selected.group) || selected !== findings[0]);
        this.findings = findings;
        this.selected = selected;
        this.layOut();
        this.reveal(this.rows.findIndex((row) => row.finding === selected));
        this.paint();
    }

    isOpen(group) {
        return this.opened.has(group) ? this.opened.get(group) : group.length <= LARGEST_OPEN_GROUP;
    }

    layOut() {
        const members = new Map();
        for (const finding of this.findings) {
            if (!members.has(finding.group))
                members.set(finding.group, []);
            members.get(finding.group).push(finding);
        }
        this.rows = [...members].flatMap(([group, shown]) => {
            if (shown.length === 1)
                return [{key: shown[0], finding: shown[0]}];
            const inner = this.isOpen(group) ? shown.map((finding) => ({key: finding, finding, inGroup: true})) : [];
            return [{key: group, group, shown}, ...inner];
        });
        this.canvas.style.height = `${this.rows.length * ROW_HEIGHT}px`;
    }

    reveal(index) {
        const top = Math.max(index, 0) * ROW_HEIGHT;
        const {scrollTop, clientHeight} = this.viewport;
        this.viewport.scrollTop = Math.min(top, Math.max(scrollTop, top + ROW_HEIGHT - clientHeight));
    }

    /* Opening a group also shows its best finding. */
    toggle(group) {
        const shown = this.findings.filter((finding) => finding.group === group);
        const open = !this.isOpen(group);
        this.opened.set(group, open);
        this.layOut();
        this.paint();
        if (open && !shown.includes(this.selected))
            location.hash = this.linkTo(shown[0]);
    }

    groupRow(row) {
        const [first] = row.shown;
        const open = this.isOpen(row.group);
        const members = row.shown.slice(0, MEMBERS_NAMED).map((finding) => data.steps[finding.at].function);
        const current = !open && row.shown.includes(this.selected);
        return el(`button.row.group.${first.level}`,
            {"aria-expanded": String(open), "aria-current": current && "true", "click": () => this.toggle(row.group)},
            el("span.row-top", el("span.level", first.level), el("span.row-rule", first.rule)),
            el("span.row-text", {title: first.cause}, brief(first.cause)),
            el("span.row-members", brief(members.filter(Boolean).join(", "))),
            el("span.row-count", icon("open"), `${number(row.shown.length)} findings with this cause`));
    }

    findingRow({finding, inGroup}) {
        return el(`a.row.${finding.level}${inGroup ? ".member" : ""}`,
            {"href": this.linkTo(finding), "aria-current": finding === this.selected && "true"},
            el("span.row-top", el("span.level", finding.level), el("span.row-rule", finding.rule),
                data.summary.has_baseline && !finding.known && el("span.badge.new", "new")),
            el("span.row-text", {title: finding.message}, brief(finding.message)),
            place(data.steps[finding.at]));
    }

    /* A row that is still the same keeps its element, so that a click or the focus on it is not lost. */
    rowNode(row, index, existing) {
        const fresh = row.group ? this.groupRow(row) : this.findingRow(row);
        const node = existing.get(row.key);
        const sameKind = node && node.className === fresh.className && node.textContent === fresh.textContent;
        if (!sameKind)
            return Object.assign(fresh, {rowKey: row.key, style: `top: ${index * ROW_HEIGHT}px`});
        node.removeAttribute("aria-current");
        for (const {name, value} of fresh.attributes)
            node.setAttribute(name, value);
        node.style.top = `${index * ROW_HEIGHT}px`;
        return node;
    }

    paint() {
        const {scrollTop, clientHeight} = this.viewport;
        const first = Math.max(Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
        const last = Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS;
        const existing = new Map([...this.canvas.children].map((node) => [node.rowKey, node]));
        const nodes = this.rows.slice(first, last).map((row, offset) => this.rowNode(row, first + offset, existing));
        for (const node of existing.values())
            if (!nodes.includes(node))
                node.remove();
        nodes.forEach((node, index) => {
            if (this.canvas.children[index] !== node)
                this.canvas.insertBefore(node, this.canvas.children[index] || null);
        });
    }
}

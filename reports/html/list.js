/* Filtering, and the list of findings, which has a row for each cause. Only the rows in sight exist, so its length
 * costs nothing. */
/* global data, el, brief, place, pathOf, placeOf, stepsOf, number, verdictBadge, outcomeBadge */
/* exported groupByCause, filterFindings, FindingList */

const ROW_HEIGHT = 86; /* as .row in the style sheet */
const SPARE_ROWS = 6;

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
        const steps = [data.steps[finding.at], ...stepsOf(finding), ...finding.places.map((index) => data.steps[index])];
        if (finding.trigger !== undefined)
            steps.push(data.steps[finding.trigger]);
        const words = steps.flatMap((step) => [step.text, step.function, placeOf(step)]);
        finding.searchable = {
            paths: steps.map(pathOf).join("\n").toLowerCase(),
            text: [finding.message, finding.rule, finding.subject, finding.cause, finding.verdict, finding.confirmation?.outcome,
                ...words].join("\n").toLowerCase(),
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
        this.rows = []; /* for each cause, its findings that pass the filters, best first */
        this.selected = null;
        viewport.addEventListener("scroll", () => this.paint());
        new ResizeObserver(() => this.paint()).observe(viewport);
    }

    show(findings, selected) {
        const rows = new Map();
        for (const finding of findings) {
            if (!rows.has(finding.group))
                rows.set(finding.group, []);
            rows.get(finding.group).push(finding);
        }
        this.rows = [...rows.values()];
        this.selected = selected;
        this.canvas.style.height = `${this.rows.length * ROW_HEIGHT}px`;
        this.reveal(this.selectedRow());
        this.paint();
    }

    selectedRow() {
        return this.rows.findIndex((row) => this.isCurrent(row));
    }

    isCurrent([best]) {
        return Boolean(this.selected) && best.group === this.selected.group;
    }

    /* The best finding of the cause that is `distance` rows from the selected one, if there is such a row. */
    neighbour(distance) {
        return this.rows[this.selectedRow() + distance]?.[0];
    }

    reveal(index) {
        const top = Math.max(index, 0) * ROW_HEIGHT;
        const {scrollTop, clientHeight} = this.viewport;
        this.viewport.scrollTop = Math.min(top, Math.max(scrollTop, top + ROW_HEIGHT - clientHeight));
    }

    causeRow(row) {
        const [best] = row;
        const tried = row.filter(({confirmation}) => confirmation);
        const marked = tried.find(({confirmation}) => confirmation.outcome === "confirmed") || tried[0];
        const text = row.length > 1 ? best.cause : best.message;
        return el(`a.row.${best.level}`, {"href": this.linkTo(best), "aria-current": this.isCurrent(row) && "true"},
            el("span.row-top", el("span.level", best.level), el("span.row-rule", best.rule),
                best.verdict !== "supported" && verdictBadge(best),
                marked && outcomeBadge(marked),
                data.summary.has_baseline && row.some(({known}) => !known) && el("span.badge.new", "new")),
            el("span.row-text", {title: text}, brief(text)),
            row.length > 1 ? el("span.row-count", `${number(row.length)} findings with this cause`) : place(data.steps[best.at]));
    }

    /* A row that is still the same keeps its element, so that a click or the focus on it is not lost. */
    rowNode(row, index, existing) {
        const fresh = this.causeRow(row);
        const node = existing.get(row[0]);
        const sameKind = node && node.className === fresh.className && node.textContent === fresh.textContent;
        if (!sameKind)
            return Object.assign(fresh, {rowKey: row[0], style: `top: ${index * ROW_HEIGHT}px`});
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

/* The list of findings. It has a row for each cause, and with a baseline one for its new findings and one for the known.
 * Only the rows in sight exist, so its length costs nothing. */
/* global data, el, brief, place, number, groupBy, isNew, verdictBadge, outcomeBadge, newBadge */
/* exported FindingList */

const ROW_HEIGHT = 86; /* as .row in the style sheet */
const SPARE_ROWS = 6;

function rowTop(row) {
    const [best] = row;
    const tried = row.filter(({confirmation}) => confirmation);
    const marked = tried.find(({confirmation}) => confirmation.outcome === "confirmed") || tried[0];
    return el("span.row-top", el("span.level", best.level), el("span.row-rule", best.rule),
        best.verdict !== "supported" && verdictBadge(best), marked && outcomeBadge(marked), newBadge(best));
}

function rowBottom(row) {
    const [best] = row;
    const standing = isNew(best) ? "new " : "";
    return row.length > 1
        ? el("span.row-count", `${number(row.length)} ${best.known ? "known " : standing}findings with this cause`)
        : place(data.steps[best.at]);
}

class FindingList {
    /* `linkHere` gives the address of a finding under the present filters. */
    constructor(viewport, linkHere) {
        this.viewport = viewport;
        this.canvas = viewport.firstElementChild;
        this.linkHere = linkHere;
        this.rows = []; /* for each row, its findings, best first */
        this.selected = null;
        viewport.addEventListener("scroll", () => this.paint());
        new ResizeObserver(() => this.paint()).observe(viewport);
    }

    show(findings, selected) {
        const newRows = groupBy(findings.filter(({known}) => !known), ({group}) => group);
        const knownRows = groupBy(findings.filter(({known}) => known), ({group}) => group);
        this.rows = [...groupBy(findings, ({known, group}) => (known ? knownRows : newRows).get(group)).keys()];
        this.selected = selected;
        this.canvas.style.height = `${this.rows.length * ROW_HEIGHT}px`;
        this.reveal(this.selectedRow());
        this.paint();
    }

    selectedRow() {
        return this.rows.findIndex((row) => this.isCurrent(row));
    }

    isCurrent([best]) {
        return best.group === this.selected?.group && best.known === this.selected.known;
    }

    /* The best finding of the row that is `distance` from the selected one, if there is such a row. */
    neighbour(distance) {
        return this.rows[this.selectedRow() + distance]?.[0];
    }

    /* The finding that is `distance` from the selected one in its row, if there is one. */
    sibling(distance) {
        const row = this.rows[this.selectedRow()] || [];
        return row[row.indexOf(this.selected) + distance];
    }

    reveal(index) {
        const top = Math.max(index, 0) * ROW_HEIGHT;
        const {scrollTop, clientHeight} = this.viewport;
        this.viewport.scrollTop = Math.min(top, Math.max(scrollTop, top + ROW_HEIGHT - clientHeight));
    }

    causeRow(row) {
        const [best] = row;
        const text = row.length > 1 ? best.cause : best.message;
        const selector = `a.row.${best.level}${isNew(best) ? ".fresh" : ""}${best.known ? ".known" : ""}`;
        return el(selector, {"href": this.linkHere(best), "aria-current": this.isCurrent(row) && "true"},
            rowTop(row), el("span.row-text", {title: text}, brief(text)), rowBottom(row));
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

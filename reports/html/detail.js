/* The pane that shows one finding. */
/* global data, el, prose, brief, place, counted, address, diagram, sourceView, inline, markdown */
/* exported Detail */

const sentence = (text) => /^[a-z]+ /.test(text) ? text[0].toUpperCase() + text.slice(1) : text;

function copyLinkButton(finding) {
    const link = el("a.button", {id: "permalink", href: address({finding: finding.id})}, "Copy link");
    link.addEventListener("click", (event) => {
        if (!navigator.clipboard)
            return;
        event.preventDefault();
        navigator.clipboard.writeText(link.href).then(
            () => link.replaceChildren("Copied"),
            () => location.assign(link.href));
    });
    return link;
}

function detailHeader(finding, withContext, toggleContext) {
    const at = data.steps[finding.at];
    const contextButton = finding.flows.length > 0 &&
        el("button.button", {"id": "context", "aria-pressed": String(withContext), "click": toggleContext}, "More source");
    return el("header",
        el("div.badges",
            el(`span.badge.${finding.level}`, finding.level),
            el("a.badge", {href: address({rule: finding.rule, finding: finding.id}), title: "Show only this rule"}, finding.rule),
            data.summary.has_baseline && el(finding.known ? "span.badge" : "span.badge.new", finding.known ? "in the baseline" : "new"),
            el("span.actions", contextButton, copyLinkButton(finding))),
        el("h2", {title: finding.message}, prose(brief(finding.message))),
        el("p.step-place", place(at), at.function && el("span.within", at.function),
            finding.count && el("span", `and ${counted(finding.count - 1, "other place")}`)));
}

function advice(finding) {
    const note = (kind, title, ...body) => el(`section.advice-${kind}`, el("h3", title), body);
    return el("div.advice",
        finding.help && note("help", "How to fix it", el("p", prose(sentence(finding.help)))),
        finding.assumptions.length > 0 &&
            note("assumes", "What this assumes", el("ul", finding.assumptions.map((text) => el("li", prose(text))))),
        finding.group.length > 1 && note("cause", `One cause, ${counted(finding.group.length, "finding")}`,
            el("p", prose(finding.cause))));
}

function aboutRule(id) {
    const rule = data.rules[id];
    return rule && el("details.rule",
        el("summary", el("strong", `About ${id}`), " ", inline(rule.summary || "")), el("div.manual", markdown(rule.page || "")));
}

class Detail {
    constructor(pane) {
        this.pane = pane;
        this.withContext = false;
        this.finding = null;
        this.diagram = null;
    }

    clear() {
        if (this.diagram)
            this.diagram.dispose();
        this.diagram = this.finding = null;
    }

    showMessage(title, text) {
        this.clear();
        this.pane.replaceChildren(el("div.empty", el("h2", title), el("p", text)));
    }

    show(finding) {
        if (finding === this.finding)
            return;
        this.render(finding);
        this.pane.scrollTop = 0;
    }

    toggleContext() {
        const hadFocus = document.activeElement.id === "context";
        this.withContext = !this.withContext;
        if (this.finding)
            this.render(this.finding);
        if (hadFocus)
            this.pane.querySelector("#context").focus();
    }

    render(finding) {
        this.clear();
        this.finding = finding;
        this.diagram = finding.flows.length ? diagram(finding, this.withContext) : null;
        this.pane.replaceChildren(el("div.finding",
            detailHeader(finding, this.withContext, () => this.toggleContext()),
            this.diagram ? this.diagram.node : sourceView(data.steps[finding.at], true),
            advice(finding), aboutRule(finding.rule)));
    }
}

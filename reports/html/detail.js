/* The pane that tells one finding's story. */
/* global data, el, prose, sentence, brief, place, pathOf, counted, number, diagram, sourceView, inline, markdown, linkTo,
   verdictBadge, outcomeBadge, copyBar, findingRow, otherPlaces */
/* exported Detail */

const SUPPORTED = " (the path reaches the fault, and no step is a guess)";

const triggerLine = (step) => el("p.trigger", el("span.trigger-text", prose(sentence(step.text))), pathOf(step) ? place(step) : null);

function badges(finding) {
    return [
        el(`span.badge.${finding.level}`, finding.level),
        verdictBadge(finding),
        outcomeBadge(finding),
        el("a.badge", {href: linkTo(finding, {rule: finding.rule}), title: "Show only this rule"}, finding.rule),
        data.summary.has_baseline && el(finding.known ? "span.badge" : "span.badge.new", finding.known ? "in the baseline" : "new"),
    ];
}

function causeLine(finding, members) {
    return members.length > 1 &&
        el("p.cause", el("strong", `${number(members.length)} findings have one cause: `), prose(finding.cause));
}

function placeLine(finding, others) {
    const at = data.steps[finding.at];
    const jump = () => {
        others.node.scrollIntoView();
        others.node.focus();
    };
    return el("p.step-place", place(at), at.function && el("span.within", at.function),
        others.node && el("button.link", {id: "to-places", click: jump}, `and ${counted(others.count, "other place")}`));
}

function advice(finding) {
    const note = (kind, title, ...body) => el(`section.advice-${kind}`, el("h3", title), body);
    return el("div.advice",
        finding.help && note("help", "How to fix it", el("p", prose(sentence(finding.help)))),
        finding.throws && note("assumes", "It also throws", el("p", finding.throws)),
        finding.beyond && note("assumes", "Beyond the baseline", el("p", finding.beyond)),
        finding.worse && note("assumes", "Worse than in the base", el("p", finding.worse)),
        finding.reason && note("assumes", "The baseline's reason", el("p", finding.reason)),
        finding.assumptions.length > 0 &&
            note("assumes", "What this assumes", el("ul", finding.assumptions.map((text) => el("li", prose(text))))),
        finding.verdict && note("verdict", "Verdict", el("p", finding.explained, finding.verdict === "supported" && SUPPORTED),
            finding.evidence.length > 0 && el("p.evidence", `Evidence: ${finding.evidence.join(", ")}`)));
}

function frameRow(index, depth) {
    const frame = data.steps[index];
    return el("div.frame", el("span.remarks", `#${depth}`),
        el("span", el("code", frame.function || "??"), frame.text && ` ${frame.text}`), place(frame));
}

/* What running the program showed. */
function confirmationBlock(finding) {
    const {text, injected, caveat, stack} = finding.confirmation;
    return el("section.confirmation",
        el("h3", "Confirmation ", outcomeBadge(finding)),
        text && el("p.observed", prose(sentence(text))),
        injected && el("p.injected", "Injected: ", prose(injected)),
        caveat && el("p.remarks", sentence(caveat)),
        stack.length > 0 && el("div.table", stack.map(frameRow)));
}

function aboutRule(id) {
    const rule = data.rules[id];
    return rule && el("details.rule",
        el("summary", el("strong", `About ${id}`), " ", inline(rule.summary || "")), el("div.manual", markdown(rule.page || "")));
}

class Detail {
    /* `linkHere` gives the address of a finding under the present filters. */
    constructor(pane, linkHere) {
        this.pane = pane;
        this.linkHere = linkHere;
        this.withContext = false;
        this.shown = null;
        this.diagram = null;
    }

    clear() {
        if (this.diagram)
            this.diagram.dispose();
        this.diagram = this.shown = null;
    }

    /* It links to the findings in `offers`. */
    showMessage(title, text, offers = []) {
        this.clear();
        this.pane.replaceChildren(el("div.empty", el("h2", title), el("p", text),
            offers.length > 0 && el("div.table", offers.map((finding) => findingRow(finding, this.linkHere)))));
    }

    /* `members` are those of the finding's cause, and `doubt` is a warning about the link that led here. */
    show(finding, members, doubt) {
        const last = this.shown;
        if (finding === last?.finding && members.length === last.members.length && doubt === last.doubt)
            return;
        this.render({finding, members, doubt});
        this.pane.scrollTop = 0;
    }

    toggleContext() {
        const hadFocus = this.pane.contains(document.activeElement);
        const wasOnButton = document.activeElement.id === "context";
        this.withContext = !this.withContext;
        if (this.shown)
            this.render(this.shown);
        if (hadFocus)
            (wasOnButton ? this.pane.querySelector("#context") : this.pane).focus({preventScroll: true});
    }

    header({finding, members}, others) {
        const {buttons, status} = copyBar(finding);
        const contextButton = finding.flows.length > 0 && el("button.button",
            {"id": "context", "aria-pressed": String(this.withContext), "click": () => this.toggleContext()}, "More source");
        return el("header",
            causeLine(finding, members),
            el("div.badges", badges(finding)),
            el("h2", {title: finding.message}, prose(brief(finding.message))),
            placeLine(finding, others),
            finding.trigger !== undefined && triggerLine(data.steps[finding.trigger]),
            el("div.actions", buttons, contextButton), status);
    }

    render(shown) {
        const {finding, members, doubt} = shown;
        const others = otherPlaces(finding, members, this.linkHere);
        this.clear();
        this.shown = shown;
        this.diagram = finding.flows.length ? diagram(finding, this.withContext) : null;
        this.pane.replaceChildren(el("div.finding",
            doubt && el("p.doubt", {role: "note"}, doubt),
            this.header(shown, others),
            this.diagram ? this.diagram.node : sourceView(data.steps[finding.at], true),
            finding.confirmation && confirmationBlock(finding),
            advice(finding), others.node, aboutRule(finding.rule)));
    }
}

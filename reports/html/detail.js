/* The pane that tells one finding's story, and lists the other places of its cause. */
/* global data, el, prose, brief, place, counted, address, diagram, sourceView, inline, markdown, inBatches, verdictBadge,
   outcomeBadge, pathOf, placeOf */
/* exported Detail */

const PLACES_AT_FIRST = 20;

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

const triggerLine = (step) => el("p.trigger", el("span.trigger-text", prose(sentence(step.text))), pathOf(step) ? place(step) : null);

function detailHeader(finding, withContext, toggleContext) {
    const at = data.steps[finding.at];
    const contextButton = finding.flows.length > 0 &&
        el("button.button", {"id": "context", "aria-pressed": String(withContext), "click": toggleContext}, "More source");
    return el("header",
        el("div.badges",
            el(`span.badge.${finding.level}`, finding.level),
            verdictBadge(finding),
            outcomeBadge(finding),
            el("a.badge", {href: address({rule: finding.rule, finding: finding.id}), title: "Show only this rule"}, finding.rule),
            data.summary.has_baseline && el(finding.known ? "span.badge" : "span.badge.new", finding.known ? "in the baseline" : "new"),
            el("span.actions", contextButton, copyLinkButton(finding))),
        el("h2", {title: finding.message}, prose(brief(finding.message))),
        el("p.step-place", place(at), at.function && el("span.within", at.function),
            finding.count && el("span", `and ${counted(finding.count - 1, "other place")}`)),
        finding.trigger !== undefined && triggerLine(data.steps[finding.trigger]));
}

function advice(finding) {
    const note = (kind, title, ...body) => el(`section.advice-${kind}`, el("h3", title), body);
    return el("div.advice",
        finding.help && note("help", "How to fix it", el("p", prose(sentence(finding.help)))),
        finding.throws && note("assumes", "It also throws", el("p", finding.throws)),
        finding.beyond && note("assumes", "Beyond the baseline", el("p", finding.beyond)),
        finding.reason && note("assumes", "The baseline's reason", el("p", finding.reason)),
        finding.assumptions.length > 0 &&
            note("assumes", "What this assumes", el("ul", finding.assumptions.map((text) => el("li", prose(text))))),
        finding.verdict && note("verdict", "Verdict", el("p", finding.explained),
            finding.evidence.length > 0 && el("p.evidence", `Evidence: ${finding.evidence.join(", ")}`)));
}

function frameRow(index, number) {
    const frame = data.steps[index];
    return el("div.frame", el("span.remarks", `#${number}`),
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

/* The place of a finding links to that finding's own story, under the filters that are set when it is clicked. */
function placeRow({member, index}, linkTo) {
    const follow = (event) => event.currentTarget.setAttribute("href", linkTo(member));
    const step = data.steps[index];
    const isOwn = index === member.at;
    return el("div.other-place",
        isOwn ? el("a", {href: address({finding: member.id}), click: follow}, place(step)) : place(step),
        el("code", step.function), el(`span.level.${member.level}`, member.level),
        el("span.remarks", isOwn ? [
            member.verdict !== "supported" && verdictBadge(member),
            outcomeBadge(member),
            data.summary.has_baseline && !member.known && el("span.badge.new", "new"),
        ] : `counted with ${placeOf(data.steps[member.at])}`));
}

function otherPlaces(finding, linkTo) {
    const placesOf = (member) => (member === finding ? member.places : [member.at, ...member.places]).map((index) => ({member, index}));
    const places = [finding, ...finding.group.filter((member) => member !== finding)].flatMap(placesOf);
    return places.length > 0 && el("section.other-places",
        el("h3", counted(places.length, "other place"), finding.cause && [" with this cause: ", ...prose(finding.cause)]),
        el("div.table", inBatches(places, PLACES_AT_FIRST, (entry) => placeRow(entry, linkTo))));
}

function aboutRule(id) {
    const rule = data.rules[id];
    return rule && el("details.rule",
        el("summary", el("strong", `About ${id}`), " ", inline(rule.summary || "")), el("div.manual", markdown(rule.page || "")));
}

class Detail {
    /* `linkTo` gives the address of a finding. */
    constructor(pane, linkTo) {
        this.pane = pane;
        this.linkTo = linkTo;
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
            finding.confirmation && confirmationBlock(finding),
            advice(finding), otherPlaces(finding, this.linkTo), aboutRule(finding.rule)));
    }
}

/* The numbered cards of one flow of a story. */
/* global data, el, icon, prose, place, within, counted, sourceView, outdatedNote, inBatches */
/* exported numberedFlows, flowView, showStep */

const FEWEST_FOLDED = 3;
const STEPS_AT_FIRST = 100;

/* The finding's flows, each with `entries`: [{step, position}], numbered through the whole story. */
function numberedFlows(finding) {
    let position = 0;
    return finding.flows.map((flow) =>
        ({...flow, entries: flow.steps.map((index) => ({step: data.steps[index], position: ++position}))}));
}

function stepCard({step, position}, withContext) {
    const body = el("div.step-source", outdatedNote(step));
    const head = el("div.step-head",
        el("p.step-text", prose(step.text)),
        el("p.step-place", place(step), " ", within(step)));
    const card = el(step.system ? "li.step.system" : "li.step", {"data-position": position, "tabindex": -1},
        el("span.dot", String(position)), head, body);
    if (step.from === undefined)
        return card;
    const toggle = el("button.tool.context", {"aria-label": "Source round this step", "title": "More source"}, icon("open"));
    const show = (open) => {
        toggle.setAttribute("aria-expanded", open);
        body.replaceChildren(sourceView(step, open));
    };
    toggle.addEventListener("click", () => show(toggle.getAttribute("aria-expanded") !== "true"));
    head.append(toggle);
    show(withContext);
    return card;
}

/* Splits entries into single steps, and runs inside system headers. A flow's ends and its holds stay in sight. */
function foldRuns(entries) {
    const runs = [];
    entries.forEach((entry, index) => {
        const minor = entry.step.system && entry.step.kind !== "hold" && index > 0 && index < entries.length - 1;
        const last = runs[runs.length - 1];
        if (minor && last.minor)
            last.entries.push(entry);
        else
            runs.push({minor, entries: [entry]});
    });
    return runs.flatMap((run) => run.entries.length >= FEWEST_FOLDED ? [run.entries] : run.entries.map((one) => [one]));
}

function runCard(run, withContext) {
    const card = (entry) => stepCard(entry, withContext);
    if (run.length === 1)
        return card(run[0]);
    const fold = el("li.step.fold", el("span.dot"),
        el("button.link", {click: () => fold.replaceWith(...run.map(card))}, `${counted(run.length, "step")} in system headers`));
    return fold;
}

/* However long the flow is, its last step is shown, since the arrows start there. */
function flowView(flow, hasHeading, withContext) {
    const runs = foldRuns(flow.entries);
    const card = (run) => runCard(run, withContext);
    return el(flow.label === "never reached" ? "section.flow.unreached" : "section.flow", hasHeading && el("h3", flow.label),
        el("ol", inBatches(runs.slice(0, -1), STEPS_AT_FIRST, card), card(runs.at(-1))));
}

/* Scrolls to the card with that number and gives it the focus, or to the last one before it that is shown. */
function showStep(root, position) {
    const card = [...root.querySelectorAll(".step[data-position]")].findLast((one) => Number(one.dataset.position) <= position);
    card.scrollIntoView({block: "center"});
    card.focus({preventScroll: true});
}

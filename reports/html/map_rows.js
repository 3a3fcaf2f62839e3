/* One row of the exit map: a handler, the locks that it takes, and the places that exit holding those. */
/* global data, el, icon, codeName, prose, brief, place, placeOf, counted, linkTo, sourceView, inBatches */
/* exported mapEntries, handlerRow, FEWEST_QUIET */

const EXITS_AT_FIRST = 3;
const FEWEST_QUIET = 3;

const isDoubted = ({verdict, confirmation}) => verdict === "unproven" && !(confirmation && confirmation.outcome === "confirmed");

/* A part of a row is live if a finding stands for it. One that has only an unproven finding still leads there. */
const urgency = ({isLive, finding, exits}) => isLive ? 3 : finding ? 2 : exits && exits.length ? 1 : 0;
const mostUrgentFirst = (parts) => parts.sort((a, b) => urgency(b) - urgency(a));

/* The handlers, with each lock and handler leading to the finding of its first exit, and the live parts first. */
function mapEntries() {
    const findings = new Map(data.findings.map((finding) => [finding.id, finding]));
    const exitEntry = (exit) => {
        const finding = findings.get(exit.finding);
        return {...exit, finding, isLive: Boolean(finding) && !isDoubted(finding)};
    };
    const leadOf = ([first = {}]) => ({finding: first.finding, isLive: Boolean(first.isLive)});
    const lockEntry = (lock) => {
        const exits = mostUrgentFirst(lock.exits.map(exitEntry));
        return {...lock, exits, ...leadOf(exits)};
    };
    return data.handlers.map((handler) => {
        const locks = mostUrgentFirst(handler.locks.map(lockEntry));
        return {...handler, locks, exits: locks.flatMap((lock) => lock.exits), ...leadOf(locks)};
    });
}

/* The address has no filter, since one could hide the finding. */
const findingAddress = ({finding}) => linkTo(finding);

function mapCard(part, classes, ...children) {
    return part.finding
        ? el(`a.card.${classes}`, {href: findingAddress(part), draggable: "false"}, ...children)
        : el(`div.card.${classes}`, ...children);
}

/* What became of an exit: its finding, with what that tells otherwise than the row, or why there is none. */
function exitFate({at, finding, isLive, reason, handler}) {
    if (!finding)
        return el("p.fate", `No finding: ${reason}.`);
    const told = placeOf(data.steps[finding.at]);
    return [
        el("p.fate", el(`span.badge.${finding.level}`, isLive ? finding.level : "unproven"), " ",
            finding.rule !== "exit-deadlock" && [el("span.badge", finding.rule), " "],
            finding.known && [el("span.badge", "in the baseline"), " "], el("span.to-finding", "Open finding")),
        told !== placeOf(data.steps[at]) && el("p.fate", `Its story exits at ${told}.`),
        handler && el("p.fate", "Its story has another handler, ", codeName(brief(handler)), "."),
    ];
}

function exitCard(exit) {
    const step = data.steps[exit.at];
    return mapCard(exit, exit.isLive ? "exit.danger" : "exit",
        el("div.step-head", el("p.step-text", prose(step.text)), el("p.step-place", place(step)), exitFate(exit)),
        sourceView(step, false));
}

const neverHeld = () => el("p.none", "No exit found that holds it");

function lockRow(lock) {
    return el(lock.isLive ? "div.lock-row.danger" : "div.lock-row",
        mapCard(lock, "lock", icon("lock"),
            el("div", codeName(lock.lock, "code.subject"), el("p.step-place", place(data.steps[lock.at])))),
        el("div.exits", lock.exits.length ? inBatches(lock.exits, EXITS_AT_FIRST, exitCard) : neverHeld()));
}

/* Many locks that are never held at exit are folded. */
function lockRows(locks) {
    const held = locks.filter((lock) => lock.exits.length);
    const safe = locks.filter((lock) => !lock.exits.length);
    if (safe.length < FEWEST_QUIET)
        return locks.map(lockRow);
    const fold = el("div.lock-row.fold",
        el("button.link.card.lock", {click: () => fold.replaceWith(...safe.map(lockRow))}, icon("lock"),
            counted(safe.length, held.length ? "other lock" : "lock")),
        el("p.none", "No exit found that holds one"));
    return [...held.map(lockRow), fold];
}

/* A click between the cards of a red row counts too. */
function handlerRow(handler) {
    const follow = (event) => {
        if (!event.target.closest(".card, button") && getSelection().isCollapsed)
            location.hash = findingAddress(handler);
    };
    return el(handler.isLive ? "div.handler.danger" : "div.handler", {click: handler.isLive && follow},
        mapCard(handler, "runs", el("span.dot", String(handler.position)), el("p.step-text", prose(handler.name)),
            el("p.step-place", el("span.badge", handler.phase), " ", place(data.steps[handler.at]))),
        el("div.locks", handler.locks.length ? lockRows(handler.locks) : el("p.none", "No lock")));
}

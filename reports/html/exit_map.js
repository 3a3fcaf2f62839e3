/* The exit map: each handler in run order, the locks that it takes, and the places that exit holding those. */
/* global data, el, icon, codeName, prose, place, within, placeOf, counted, address, stepsOf, sourceView, inBatches */
/* exported exitMap */

const MAP_ROWS_AT_FIRST = 100;
const EXITS_AT_FIRST = 3;
const FEWEST_QUIET = 3;

const isEndangered = (handler) => handler.locks.some((lock) => lock.exits.length);

/* Returns a function from a lock and a place that exits to the deadlock finding that tells that story, if any. */
function deadlockFinder() {
    const byPlace = new Map();
    for (const finding of data.findings.filter(({rule}) => rule === "exit-deadlock"))
        for (const step of [data.steps[finding.at], ...stepsOf(finding)]) {
            const key = `${finding.subject} ${placeOf(step)}`;
            if (!byPlace.has(key))
                byPlace.set(key, finding);
        }
    return (lock, step) => byPlace.get(`${lock.lock} ${placeOf(step)}`);
}

function exitCard(lock, step, findDeadlock) {
    const finding = findDeadlock(lock, step);
    return el("div.card.exit",
        el("div.step-head",
            el("p.step-text", prose(step.text)),
            el("p.step-place", place(step), within(step),
                finding && el("a.to-finding", {href: address({finding: finding.id})}, "Open finding"))),
        sourceView(step, false));
}

function lockRow(lock, findDeadlock) {
    const exits = lock.exits.map((index) => data.steps[index]);
    return el(exits.length ? "div.lock-row.danger" : "div.lock-row",
        el("div.card.lock", icon("lock"),
            el("div", codeName(lock.lock, "code.subject"), el("p.step-place", place(data.steps[lock.at])))),
        el("div.exits", exits.length
            ? inBatches(exits, EXITS_AT_FIRST, (step) => exitCard(lock, step, findDeadlock))
            : el("p.none", "None found")));
}

/* The locks that can be held at exit come first. Many of the others are folded. */
function lockRows(locks, findDeadlock) {
    const row = (lock) => lockRow(lock, findDeadlock);
    const held = locks.filter((lock) => lock.exits.length);
    const safe = locks.filter((lock) => !lock.exits.length);
    if (safe.length < FEWEST_QUIET)
        return [...held, ...safe].map(row);
    const fold = el("div.lock-row.fold",
        el("button.link.card.lock", {click: () => fold.replaceWith(...safe.map(row))}, icon("lock"),
            counted(safe.length, held.length ? "other lock" : "lock")),
        el("p.none", "None found"));
    return [...held.map(row), fold];
}

function handlerRow({handler, position}, findDeadlock) {
    return el(isEndangered(handler) ? "div.handler.danger" : "div.handler",
        el("div.card.runs", el("span.dot", String(position)), el("p.step-text", prose(handler.name)),
            el("p.step-place", el("span.badge", handler.phase), place(data.steps[handler.at]))),
        el("div.locks", handler.locks.length ? lockRows(handler.locks, findDeadlock) : el("p.none", "No lock")));
}

/* Neighbours that take no lock are put together, so that the ones that matter stand out. */
function quietRuns(entries) {
    if (entries.every(({handler}) => !handler.locks.length))
        return entries.map((entry) => [entry]);
    const runs = [];
    for (const entry of entries) {
        const last = runs[runs.length - 1];
        if (last && !entry.handler.locks.length && !last[0].handler.locks.length)
            last.push(entry);
        else
            runs.push([entry]);
    }
    return runs.flatMap((run) => run.length >= FEWEST_QUIET ? [run] : run.map((entry) => [entry]));
}

function runRow(run, findDeadlock) {
    const row = (entry) => handlerRow(entry, findDeadlock);
    if (run.length === 1)
        return row(run[0]);
    const open = () => fold.replaceWith(...inBatches(run, MAP_ROWS_AT_FIRST, row));
    const fold = el("div.handler.fold", el("div", el("span.dot"),
        el("button.link", {click: open}, `${counted(run.length, "handler")} that take no lock`)));
    return fold;
}

function endingMap(ending, handlers, onlyEndangered, findDeadlock) {
    const entries = handlers.map((handler, index) => ({handler, position: index + 1}))
        .filter(({handler}) => !onlyEndangered || isEndangered(handler));
    return entries.length > 0 && el("section.map",
        el("div.map-head", el("h3", el("code", ending), " runs, in this order"), el("h3", "Locks that it takes"),
            el("h3", "Places that exit holding that lock")),
        inBatches(quietRuns(entries), MAP_ROWS_AT_FIRST, (run) => runRow(run, findDeadlock)));
}

function exitMap() {
    const {handlers} = data;
    if (!handlers.length)
        return el("div.empty", el("h2", "No exit handlers"), el("p", "None was found in the code that was analysed."));
    const findDeadlock = deadlockFinder();
    const endangered = handlers.filter(isEndangered).length;
    const locking = handlers.filter((handler) => handler.locks.length).length;
    const locks = locking ? `${locking} with locks, ${endangered} with a lock that can be held at exit` : "none is known to take a lock";
    const isQuick = (handler) => handler.phase === "quick_exit";
    const maps = el("div");
    const draw = (onlyEndangered) => maps.replaceChildren(el("div",
        endingMap("exit()", handlers.filter((handler) => !isQuick(handler)), onlyEndangered, findDeadlock),
        endingMap("quick_exit()", handlers.filter(isQuick), onlyEndangered, findDeadlock)));
    draw(false);
    return el("div.sheet", el("h2", "What runs at exit"),
        el("p.lead", `${counted(handlers.length, "handler")}: ${locks}. Between files, the order of static objects depends on the link.`),
        endangered > 0 && el("label.option",
            el("input", {id: "only-endangered", type: "checkbox", change: (event) => draw(event.target.checked)}),
            "Only handlers with a lock that can be held at exit"),
        maps);
}

/* The exit map: the handlers in run order, folded and filtered so that those which matter stand out. */
/* global data, el, pathOf, number, counted, inBatches, mapEntries, handlerRow, FEWEST_QUIET */
/* exported exitMap */

const MAP_ROWS_AT_FIRST = 100;
const LONG_MAP = 24;

/* Which neighbours are put together. The first of these that leaves a short map is used, or else the last. */
const MAP_FOLDS = [
    {isQuiet: (handler) => !handler.locks.length, text: "that take no lock"},
    {isQuiet: (handler) => !handler.exits.length, text: "with no lock that is held at exit"},
    {isQuiet: (handler) => !handler.isLive, text: "with no finding, or only an unproven one"},
];

function quietRuns(handlers, isQuiet) {
    const runs = [];
    for (const handler of handlers) {
        if (runs.length && isQuiet(handler) && isQuiet(runs.at(-1)[0]))
            runs.at(-1).push(handler);
        else
            runs.push([handler]);
    }
    return runs.flatMap((run) => run.length >= FEWEST_QUIET ? [run] : run.map((handler) => [handler]));
}

function foldedRow(run, text) {
    const open = () => fold.replaceWith(...inBatches(run, MAP_ROWS_AT_FIRST, handlerRow));
    const fold = el("div.handler.fold",
        el("div", el("span.dot"), el("button.link", {click: open}, `${counted(run.length, "handler")} ${text}`)));
    return fold;
}

/* A fold that would take in every handler is passed over, since nothing would be left to stand out. */
function foldedRows(handlers) {
    const choices = MAP_FOLDS.filter(({isQuiet}) => !handlers.every(isQuiet))
        .map(({isQuiet, text}) => ({text, runs: quietRuns(handlers, isQuiet)}));
    const choice = choices.find(({runs}) => runs.length <= LONG_MAP) || choices.at(-1);
    return choice
        ? inBatches(choice.runs, MAP_ROWS_AT_FIRST, (run) => run.length > 1 ? foldedRow(run, choice.text) : handlerRow(run[0]))
        : inBatches(handlers, MAP_ROWS_AT_FIRST, handlerRow);
}

function mentions(handler, words) {
    const paths = [handler, ...handler.locks, ...handler.exits].map(({at}) => pathOf(data.steps[at]));
    const text = [handler.name, handler.phase, ...handler.locks.map(({lock}) => lock), ...paths].join("\n").toLowerCase();
    return words.every((word) => text.includes(word));
}

/* What a search has found is not folded. */
function endingMap(ending, handlers, {onlyLive, words}) {
    const shown = handlers.map((handler, index) => ({...handler, position: index + 1}))
        .filter((handler) => (!onlyLive || handler.isLive) && (!words.length || mentions(handler, words)));
    return shown.length > 0 && el("section.map", {style: `--digits: ${String(handlers.length).length}`},
        el("div.map-head", el("h3", el("code", ending), " runs, in this order"), el("h3", "Locks that it takes"),
            el("h3", "Places that exit holding that lock")),
        words.length ? inBatches(shown, MAP_ROWS_AT_FIRST, handlerRow) : foldedRows(shown));
}

function endingMaps(handlers, filter) {
    const isQuick = (handler) => handler.phase === "quick_exit";
    const maps = [endingMap("exit()", handlers.filter((handler) => !isQuick(handler)), filter),
        endingMap("quick_exit()", handlers.filter(isQuick), filter)].filter(Boolean);
    return maps.length ? maps : [el("p.none", "No handler matches.")];
}

function mapSummary(handlers) {
    const count = (test) => number(handlers.filter(test).length);
    const locks = handlers.some((handler) => handler.locks.length)
        ? `${count((handler) => handler.locks.length)} with locks, ${count((handler) => handler.exits.length)} with a lock that ` +
            `can be held at exit, ${count((handler) => handler.isLive)} in red with a finding`
        : "none is known to take a lock";
    return `${counted(handlers.length, "handler")}: ${locks}. Between files, the order of static objects depends on the link.`;
}

function exitMap() {
    const handlers = mapEntries();
    if (!handlers.length)
        return el("div.empty", el("h2", "No exit handlers"), el("p", "None was found in the code that was analysed."));
    const maps = el("div.maps");
    const draw = () => maps.replaceChildren(
        ...endingMaps(handlers, {onlyLive: onlyLive.checked, words: search.value.toLowerCase().split(/\s+/).filter(Boolean)}));
    const onlyLive = el("input", {id: "only-endangered", type: "checkbox", change: draw});
    const search = el("input", {"id": "map-search", "type": "search", "input": draw, "spellcheck": "false",
        "placeholder": "Search handlers, locks and paths", "aria-label": "Search the exit map"});
    draw();
    return el("div.sheet", el("h2", "What runs at exit"), el("p.lead", mapSummary(handlers)),
        el("div.map-tools", search, handlers.some(({isLive}) => isLive) && el("label", onlyLive, "Only the red rows")),
        maps);
}

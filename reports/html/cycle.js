/* A cycle of locks as a ring. From each lock an arrow runs, through the thread that holds it, to the lock that this
 * thread takes. */
/* global el, icon, codeName, boxIn, wire, wireLayer, elbow, threadTone */
/* exported cycleOf, cycleRole, cycleView */

const LOADER_LOCK = "the loader's lock";

/* The name without its scopes. A "::" between brackets ends none. */
function unqualified(name) {
    const cuts = [0];
    let depth = 0;
    for (const {0: mark, index} of name.matchAll(/->|::|[<(>)]/g)) {
        depth += {"<": 1, "(": 1, ">": -1, ")": -1}[mark] || 0;
        if (mark === "::" && depth === 0)
            cuts.push(index + 2);
    }
    return name.slice(cuts.at(-1));
}

/* For each thread {flow, lock, alias, hold, take, held, taken}: the lock that it holds, the name under which the thread
 * before takes that, the entries of its two steps, and short names of its two locks. Null if the finding is no cycle,
 * or its steps do not say. The loader's lock is the only one that no step names. */
function cycleOf(finding, flows) {
    const entryOf = (flow, kind) => flow.entries.findLast(({step}) => step.kind === kind);
    if (finding.rule !== "lock-order" || flows.length < 2 || !flows.every((flow) => entryOf(flow, "hold") || entryOf(flow, "take")))
        return null;
    const nameOf = (flow, kind) => entryOf(flow, kind) ? entryOf(flow, kind).step.subject || "a lock" : LOADER_LOCK;
    const locks = flows.map((flow) => nameOf(flow, "hold"));
    const areDistinct = new Set(locks.map(unqualified)).size === new Set(locks).size;
    const short = areDistinct ? locks.map(unqualified) : locks;
    return flows.map((flow, index) => ({
        flow, lock: locks[index], alias: nameOf(flows.at(index - 1), "take"),
        hold: entryOf(flow, "hold") || flow.entries[0], take: entryOf(flow, "take") || flow.entries.at(-1),
        held: short[index], taken: short[(index + 1) % flows.length],
    }));
}

const lockName = (name, selector) => name === LOADER_LOCK ? el("span.subject", name) : codeName(name, selector);

const cycleRole = ({held, taken}) => ["holds ", lockName(held), ", and takes ", lockName(taken)];

function cycleLock({lock, alias}) {
    return el("div.cycle-lock", icon("lock"),
        el("div", lockName(lock, "code.subject"), alias !== lock && el("p.alias", "taken as ", lockName(alias))));
}

function cycleThread({flow, hold, take, held, taken}, goToStep) {
    const deed = ({position}, verb, lock) => el("button.deed", {click: () => goToStep(position), title: `Go to step ${position}`},
        el("span.dot", String(position)), el("span", `${verb} `, lockName(lock)));
    return el(`div.cycle-thread.${threadTone(flow.thread)}`,
        el("strong", `Thread ${flow.thread}`), deed(hold, "holds", held), deed(take, "takes", taken));
}

/* Clockwise: one box at the top, down the right side, one at the bottom, and up the left side. */
function placeOnRing(boxes) {
    const half = boxes.length / 2;
    boxes.forEach((box, index) => {
        const isEnd = index % half === 0;
        box.classList.toggle("end", isEnd);
        box.style.gridRow = (index <= half ? index : boxes.length - index) + 1;
        box.style.gridColumn = isEnd ? "1 / 3" : index < half ? 2 : 1;
    });
}

function ringWires(root, boxes, cycle) {
    return boxes.map((box, index) => {
        const [from, to] = [box, boxes[(index + 1) % boxes.length]].map((node) => boxIn(root, node));
        const points = box.matches(".end") ? elbow(to, from).reverse() : elbow(from, to);
        const tone = threadTone(cycle[Math.floor(index / 2)].flow.thread);
        return box.matches(".cycle-lock") ? wire(points, `${tone} held`, false) : wire(points, tone);
    });
}

/* Returns {node, dispose}. `goToStep` gets the position of a step that was clicked. */
function cycleView(cycle, goToStep) {
    const boxes = cycle.flatMap((edge) => [cycleLock(edge), cycleThread(edge, goToStep)]);
    placeOnRing(boxes);
    const node = el("div.cycle", {"role": "group", "aria-label": `A cycle of ${cycle.length} locks`}, boxes);
    return {node, dispose: wireLayer(node, boxes, () => ringWires(node, boxes, cycle))};
}

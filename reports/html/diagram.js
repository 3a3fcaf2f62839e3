/* A finding's paths side by side, meeting at what the finding is about. The cards are laid out by CSS; the wires
 * between the lanes are drawn afterwards from where the cards ended up. */
/* global data, el, svg, icon, codeName, prose, brief, place, within, counted, sourceView, outdatedNote, inBatches */
/* exported diagram */

const FEWEST_FOLDED = 3;
const STEPS_AT_FIRST = 100;
const CORNER = 10;

/* What a rule's subject is and, where the two lanes do different things to it, what each does. */
const SUBJECTS = new Map(Object.entries({
    "exit-deadlock": {kind: "lock", verbs: ["still holds", "locks again"], handover: "exit"},
    "self-deadlock": {kind: "lock", verbs: ["still holds", "locks again"]},
    "exit-under-lock": {kind: "lock", verbs: ["still holds", "would lock again"], handover: "exit"},
    "lock-order": {kind: "lock"},
    "join-deadlock": {kind: "lock"},
    "lock-leak": {kind: "lock"},
    "signal-exit": {kind: "lock"},
    "throwing-dealloc": {kind: "exception"},
    "throwing-c-api": {kind: "exception"},
}));

function stepCard(step, position, withContext) {
    const body = el("div.step-source", outdatedNote(step));
    const head = el("div.step-head",
        el("p.step-text", prose(step.text)),
        el("p.step-place", place(step), within(step)));
    const card = el(step.system ? "li.step.system" : "li.step", el("span.dot", String(position)), head, body);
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

/* Splits [{step, position}] into single steps, and runs inside system headers. A flow's ends always stay in sight. */
function foldRuns(entries) {
    const runs = [];
    entries.forEach((entry, index) => {
        const minor = entry.step.system && index > 0 && index < entries.length - 1;
        const last = runs[runs.length - 1];
        if (minor && last.minor)
            last.entries.push(entry);
        else
            runs.push({minor, entries: [entry]});
    });
    return runs.flatMap((run) => run.entries.length >= FEWEST_FOLDED ? [run.entries] : run.entries.map((one) => [one]));
}

function runCard(run, withContext) {
    const card = ({step, position}) => stepCard(step, position, withContext);
    if (run.length === 1)
        return card(run[0]);
    const fold = el("li.step.fold", el("span.dot"),
        el("button.link", {click: () => fold.replaceWith(...run.map(card))}, `${counted(run.length, "step")} in system headers`));
    return fold;
}

function flowView(flow, firstPosition, withContext) {
    const entries = flow.steps.map((index, offset) => ({step: data.steps[index], position: firstPosition + offset}));
    return el("section.flow", el("h3", flow.label),
        el("ol", inBatches(foldRuns(entries), STEPS_AT_FIRST, (run) => runCard(run, withContext))));
}

/* One lane for each thread. The flows of a single thread are cut in two, and the second lane follows the first. */
function arrange(flows) {
    const threads = [...new Set(flows.map((flow) => flow.thread))];
    if (threads.length > 1)
        return {lanes: threads.map((thread) => flows.filter((flow) => flow.thread === thread)), threaded: true};
    const half = Math.ceil(flows.length / 2);
    return {lanes: [flows.slice(0, half), flows.slice(half)].filter((lane) => lane.length), threaded: false};
}

function meetingPoint(finding, kind) {
    const at = data.steps[finding.at];
    const declared = finding.declared !== undefined && data.steps[finding.declared];
    return el("div.meeting", icon(kind),
        el("div", codeName(finding.subject, "code.subject"),
            declared && el("p.step-place", "declared at", place(declared)),
            kind === "exception" && at.function && el("p.step-place", `is not caught in ${brief(at.function)}`)));
}

function boxIn(root, node) {
    const origin = root.getBoundingClientRect();
    const {left, top, width, height} = node.getBoundingClientRect();
    const x = left - origin.left;
    const y = top - origin.top;
    return {left: x, top: y, right: x + width, bottom: y + height, x: x + width / 2, y: y + height / 2};
}

/* A line through the points, with round corners and an arrowhead. */
function wire(points, classes) {
    const toward = ([x, y], [toX, toY]) => {
        const distance = Math.hypot(toX - x, toY - y) || 1;
        const share = Math.min(CORNER, distance / 2) / distance;
        return [x + (toX - x) * share, y + (toY - y) * share];
    };
    const corners = points.slice(1, -1).map((corner, index) =>
        `L${toward(corner, points[index])} Q${corner} ${toward(corner, points[index + 2])}`);
    const [[fromX, fromY], [x, y]] = points.slice(-2);
    const angle = Math.atan2(y - fromY, x - fromX) * 180 / Math.PI;
    return svg("g", {class: `wire ${classes}`},
        svg("path", {class: "run", d: `M${points[0]} ${corners.join(" ")} L${x},${y}`}),
        svg("path", {d: "M-7,-5 L-1,0 L-7,5", transform: `translate(${x} ${y}) rotate(${angle})`}));
}

const wireLabel = (x, y, text, classes) => svg("text", {x, y, class: `wire-label ${classes}`}, text);
const lastCard = (lane) => [...lane.querySelectorAll(".step")].pop();

/* From the end of the first lane, up the gap between them, to the head of the second. */
function handoverWire(root, [first, second], label) {
    const from = boxIn(root, lastCard(first));
    const to = boxIn(root, second.querySelector("h3"));
    const x = (from.right + to.left) / 2;
    const middle = (from.y + to.y) / 2;
    const caption = wireLabel(x - 8, middle, label, "handover");
    caption.setAttribute("transform", `rotate(-90 ${x - 8} ${middle})`);
    return [wire([[from.right, from.y], [x, from.y], [x, to.y], [to.left - 4, to.y]], "handover"), caption];
}

function meetingWire(root, lane, index, verb) {
    const from = boxIn(root, lastCard(lane));
    const to = boxIn(root, root.querySelector(".meeting"));
    const tone = `tone-${index % 2}`;
    const start = [from.x, from.bottom];
    const beside = from.x < to.left - 3 * CORNER || from.x > to.right + 3 * CORNER;
    const points = beside ? [start, [from.x, to.y], [from.x < to.x ? to.left : to.right, to.y]] : [start, [from.x, to.top]];
    const caption = verb && wireLabel(from.x + (index ? 10 : -10), to.top - 14, verb, `${tone} ${index ? "after" : "before"}`);
    return [wire(points, verb && index === 0 ? `${tone} held` : tone), caption];
}

function drawWires(root, threaded, {verbs, handover}) {
    const lanes = [...root.querySelectorAll(".lane")];
    const stacked = lanes.length > 1 && lanes[0].offsetTop !== lanes[1].offsetTop;
    const inSequence = lanes.length === 2 && !threaded && !stacked;
    const wires = inSequence ? handoverWire(root, lanes, handover ? `${handover} runs the handlers` : "") : [];
    if (root.querySelector(".meeting"))
        lanes.forEach((lane, index) => {
            if (!stacked || index === lanes.length - 1)
                wires.push(...meetingWire(root, lane, index, inSequence && verbs && verbs[index]));
        });
    root.querySelector(".wires").replaceChildren(...wires.filter(Boolean));
}

/* Returns {node, dispose}; dispose() stops the wires from following the layout. */
function diagram(finding, withContext) {
    const {lanes, threaded} = arrange(finding.flows);
    const subject = SUBJECTS.get(finding.rule) || {kind: "subject"};
    const firstPositions = new Map();
    finding.flows.reduce((position, flow) => {
        firstPositions.set(flow, position);
        return position + flow.steps.length;
    }, 1);
    const numbered = threaded && !lanes.some(([first]) => /\bthread\b/.test(first.label));
    const laneView = (flows, index) => el(`div.lane.tone-${index % 2}`,
        numbered && el("p.thread", `Thread ${flows[0].thread}`),
        flows.map((flow) => flowView(flow, firstPositions.get(flow), withContext)));
    const node = el("figure.diagram", svg("svg", {"class": "wires", "aria-hidden": "true"}),
        el("div.lanes", lanes.map(laneView)), finding.subject && meetingPoint(finding, subject.kind));
    const observer = new ResizeObserver(() => drawWires(node, threaded, subject));
    node.querySelectorAll(".lane").forEach((lane) => observer.observe(lane));
    return {node, dispose: () => observer.disconnect()};
}

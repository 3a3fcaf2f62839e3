/* A finding's paths side by side, meeting at what the finding is about. Where there is no room for that, they are one
 * under the other, and words stand in for the wires. */
/* global data, el, icon, codeName, prose, place, plotOf, flowStep, numberedFlows, flowView, showStep, cycleOf, cycleRole,
   cycleView, boxIn, wire, wireLabel, wireLayer, elbow, threadTone */
/* exported diagram */

/* A lane for each run of flows on one thread. */
function threadLanes(flows) {
    const lanes = [];
    for (const flow of flows) {
        if (!lanes.length || lanes.at(-1).thread !== flow.thread)
            lanes.push({thread: flow.thread, tone: threadTone(flow.thread), flows: []});
        lanes.at(-1).flows.push(flow);
    }
    return lanes;
}

/* The flows of a single thread are cut in two, where the exit handlers start if they do. */
function sequenceLanes(flows) {
    const atExit = flows.findIndex(({label}) => label === "at exit");
    const cut = atExit > 0 ? atExit : Math.ceil(flows.length / 2);
    return [flows.slice(0, cut), flows.slice(cut)].filter((half) => half.length)
        .map((half, index) => ({tone: `tone-${index}`, flows: half}));
}

/* The wire beside a single step has room for one word. */
function handoverText([first, second], plot) {
    if (first.flows.flatMap((flow) => flow.entries).length === 1)
        return "then";
    const {subject = "exit"} = flowStep(first.flows.at(-1), "exit") || {};
    return plot.handover || (second.flows[0].label === "at exit" ? `${subject} runs the handlers` : "then");
}

/* Returns [{flows, tone, thread, role, verb, handover}]. Only a story with several threads has `thread`. */
function arrange(flows, plot, cycle) {
    const isThreaded = flows.some((flow) => flow.thread !== flows[0].thread);
    const lanes = isThreaded ? threadLanes(flows) : sequenceLanes(flows);
    lanes.forEach((lane, index) => {
        const turns = isThreaded ? lanes.filter(({thread}) => thread === lane.thread) : [lane];
        const role = lane === turns[0] ? plot.roles.get(lane.flows[0].label) : "goes on";
        lane.role = cycle ? cycleRole(cycle[index]) : role;
        lane.verb = lane === turns.at(-1) && plot.verbs.get(lane.flows.at(-1).label);
    });
    if (!isThreaded && lanes.length === 2)
        lanes[0].handover = handoverText(lanes, plot);
    return lanes;
}

const subjectName = (finding, plot) => plot.subject ? el("span.subject", plot.subject) : codeName(finding.subject, "code.subject");

function meetingPoint(finding, plot, lanes) {
    const declared = finding.declared !== undefined && data.steps[finding.declared];
    const deed = ({thread, tone, flows, verb}) => verb &&
        el(`li.${tone}`, el("strong", thread ? `Thread ${thread}` : `Step ${flows.at(-1).entries.at(-1).position}`), ` ${verb}`);
    return el("div.meeting", icon(plot.kind),
        el("div", subjectName(finding, plot),
            plot.note && el("p.step-place", plot.note),
            declared && el("p.step-place", "declared at ", place(declared)),
            lanes.length > 1 && el("ul.deeds", lanes.map(deed))));
}

/* A thread's heading stands in for that of a flow which only says "thread". */
function laneView({thread, tone, role, flows, handover}, withContext) {
    return el(`div.lane.${tone}`,
        thread && el("h3.thread", el("strong", `Thread ${thread}`), role && [" ", role].flat()),
        flows.map((flow) => flowView(flow, !thread || !/^thread( \d+)?$/.test(flow.label), withContext)),
        handover && el("p.next", handover));
}

/* Each thread with its last step, for when the lanes cannot all be in sight. */
function threadsOverview(lanes, goToStep) {
    const threads = [...new Set(lanes.map(({thread}) => thread))];
    return el("div.threads", threads.map((number) => {
        const own = lanes.filter(({thread}) => thread === number);
        const {step} = own.at(-1).flows.at(-1).entries.at(-1);
        return el(`button.card.${own[0].tone}`, {click: () => goToStep(own[0].flows[0].entries[0].position)},
            el("strong", `Thread ${number}`), own[0].role && [" ", own[0].role], el("span.step-text", prose(step.text)));
    }));
}

/* Where threads take turns, each keeps its column, and time runs down the page. */
function lanesView(lanes, withContext) {
    const views = lanes.map((lane) => laneView(lane, withContext));
    const threads = new Set(lanes.map(({thread}) => thread));
    if (threads.size === 1 || threads.size === lanes.length)
        return el(lanes.length > 2 ? "div.lanes.many" : "div.lanes", views);
    views.forEach((view, index) => view.style.setProperty("--area", `${index + 1} / ${lanes[index].thread}`));
    return el("div.lanes.turns", views);
}

const lastCard = (view) => [...view.querySelectorAll(".step")].pop();

/* From the end of the first lane, up the gap between them, to the head of the second. */
function handoverWire(root, [first, second], label) {
    const from = boxIn(root, lastCard(first));
    const to = boxIn(root, second.querySelector("h3"));
    const x = (from.right + to.left) / 2;
    const caption = wireLabel(x - 8, from.y - 12, label, "handover");
    caption.setAttribute("transform", `rotate(-90 ${x - 8} ${from.y - 12})`);
    return [wire([[from.right, from.y], [x, from.y], [x, to.y], [to.left - 4, to.y]], "handover"), caption];
}

function meetingWire(root, view, {tone, verb}, hasCaption) {
    const from = boxIn(root, lastCard(view));
    const to = boxIn(root, root.querySelector(".meeting"));
    const isBefore = from.x < to.x;
    return [wire(elbow(from, to), verb === "still holds" ? `${tone} held` : tone),
        hasCaption && wireLabel(from.x + (isBefore ? -10 : 10), to.top - 14, verb, isBefore ? `${tone} before` : tone)];
}

function storyWires(root, views, lanes) {
    const isStacked = views.length > 1 && views[0].offsetLeft === views[1].offsetLeft;
    const meets = (lane) => root.querySelector(".meeting") && lane.verb && (!isStacked || lane === lanes.at(-1));
    return [
        ...lanes[0].handover && !isStacked ? handoverWire(root, views, lanes[0].handover) : [],
        ...lanes.flatMap((lane, index) => meets(lane) ? meetingWire(root, views[index], lane, !isStacked) : []),
    ];
}

/* Returns {node, dispose}; dispose() stops the wires from following the layout. */
function diagram(finding, withContext) {
    const flows = numberedFlows(finding);
    const plot = plotOf(finding);
    const cycle = cycleOf(finding, flows);
    const lanes = arrange(flows, plot, cycle);
    const node = el("figure.diagram");
    const goToStep = (position) => showStep(node, position);
    if (cycle) {
        const ring = cycleView(cycle, goToStep);
        node.append(ring.node, lanesView(lanes, withContext));
        return {node, dispose: ring.dispose};
    }
    node.append(...[lanes[0].thread && threadsOverview(lanes, goToStep), lanesView(lanes, withContext),
        (finding.subject || plot.subject) && meetingPoint(finding, plot, lanes)].filter(Boolean));
    const views = [...node.querySelectorAll(".lane")];
    return {node, dispose: wireLayer(node, views, () => storyWires(node, views, lanes))};
}

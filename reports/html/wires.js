/* Arrows between boxes that CSS has laid out. They are drawn afterwards, from where the boxes ended up. */
/* global svg */
/* exported boxIn, wire, wireLabel, wireLayer, elbow, threadTone */

const CORNER = 10;
const THREAD_TONES = 4;

/* The class that colours a thread's wires and cards. Threads count from 1. */
const threadTone = (thread) => `tone-${(thread - 1) % THREAD_TONES}`;

function boxIn(root, node) {
    const origin = root.getBoundingClientRect();
    const {left, top, width, height} = node.getBoundingClientRect();
    const x = left - origin.left;
    const y = top - origin.top;
    return {left: x, top: y, right: x + width, bottom: y + height, x: x + width / 2, y: y + height / 2};
}

function arrowhead([fromX, fromY], [x, y]) {
    const angle = Math.atan2(y - fromY, x - fromX) * 180 / Math.PI;
    return svg("path", {class: "head", d: "M-7,-5 L-1,0 L-7,5", transform: `translate(${x} ${y}) rotate(${angle})`});
}

/* A line through the points, with round corners. */
function wire(points, classes, hasHead = true) {
    const toward = ([x, y], [toX, toY]) => {
        const distance = Math.hypot(toX - x, toY - y) || 1;
        const share = Math.min(CORNER, distance / 2) / distance;
        return [x + (toX - x) * share, y + (toY - y) * share];
    };
    const corners = points.slice(1, -1).map((corner, index) =>
        `L${toward(corner, points[index])} Q${corner} ${toward(corner, points[index + 2])}`);
    return svg("g", {class: `wire ${classes}`},
        svg("path", {class: "run", d: `M${points[0]} ${corners.join(" ")} L${points.at(-1)}`}),
        hasHead && arrowhead(...points.slice(-2)));
}

/* The points from the top or bottom of one box to another above or below it: straight, or with a turn into its side. */
function elbow(from, to) {
    const [start, end] = from.y < to.y ? [from.bottom, to.top] : [from.top, to.bottom];
    if (from.x < to.left - 2 * CORNER || from.x > to.right + 2 * CORNER)
        return [[from.x, start], [from.x, to.y], [from.x < to.x ? to.left : to.right, to.y]];
    const x = Math.min(Math.max(from.x, to.left + CORNER), to.right - CORNER);
    return [[x, start], [x, end]];
}

const wireLabel = (x, y, text, classes) => svg("text", {x, y, class: `wire-label ${classes}`}, text);

/* Puts the nodes that `draw` returns over `root`, again whenever it or one of `boxes` changes size. Returns a function
 * that ends this. */
function wireLayer(root, boxes, draw) {
    const layer = svg("svg", {"class": "wires", "aria-hidden": "true"});
    root.prepend(layer);
    const observer = new ResizeObserver(() => layer.replaceChildren(...draw().filter(Boolean)));
    [root, ...boxes].forEach((box) => observer.observe(box));
    return () => observer.disconnect();
}

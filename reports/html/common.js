/* The data (see html_data.h) and the helpers that every view uses. The scripts of this folder are joined into one.
 * Nothing is ever parsed as markup: whatever comes from the analysed project enters the page as a text node. */
/* exported data, byId, el, svg, icon, counted, number, codeName, withNames, prose, sentence, brief, pathOf, placeOf,
   place, within, address, stepsOf, groupBy, inBatches, isNew, verdictBadge, outcomeBadge, newBadge */
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const isPresent = (value) => value !== undefined && value !== null && value !== false;

function fill(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function")
            node.addEventListener(name, value);
        else if (isPresent(value))
            node.setAttribute(name, value);
    }
    for (const child of children.flat(2).filter(isPresent))
        node.append(child);
    return node;
}

/* el("a.row.open", {href, click: listener}, child...); the attributes may be left out. */
function el(selector, ...rest) {
    const [tag, ...classes] = selector.split(".");
    const attributes = rest[0] && rest[0].constructor === Object ? rest.shift() : {};
    return fill(document.createElement(tag), {class: classes.join(" ") || null, ...attributes}, rest);
}

function svg(tag, attributes, ...children) {
    return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const icon = (name) => svg("svg", {"class": "icon", "aria-hidden": "true"}, svg("use", {href: `#icon-${name}`}));
const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/* A name as code. It breaks after "::", and its qualifiers are quieter than its last part. */
function codeName(text, selector = "code") {
    const parts = text.split(/(?<=::)/);
    return el(selector, parts.map((part, index) => index < parts.length - 1 ? [el("span.qualifier", part), el("wbr")] : part));
}

const NAME = new RegExp([
    /(?<![\w'])'([^']+)'(?!\w)/, /* quoted */
    /(?:~?\b[A-Za-z_]\w*::)+(?:operator(?:\[\]|[-+*/%<>=!&|^]+)|~?\w+(?:\(\))?)|\b\w+\(\)/, /* qualified, or a call */
    /(?<![\w/.-])(?=\w*?(?:_|[a-z][A-Z]|[A-Z]{2}[a-z]))\w+(?![\w/-]|\.\w)/, /* snake or camel case, outside a path */
    /(?<=^calls )\w+(?=$|,| \(| through)/, /* what a step calls */
].map((part) => part.source).join("|"), "g");

/* The pieces of a sentence, each passed through `asName` or `asWords`. */
function withNames(text, asName, asWords) {
    const pieces = [];
    let done = 0;
    for (const match of text.matchAll(NAME)) {
        pieces.push(asWords(text.slice(done, match.index)), asName(match[1] || match[0]));
        done = match.index + match[0].length;
    }
    return [...pieces, asWords(text.slice(done))];
}

/* A sentence with its names set as code. */
const prose = (text) => withNames(text || "", codeName, String);

const sentence = (text) => /^[a-z]+ /.test(text) ? text[0].toUpperCase() + text.slice(1) : text;

/* The text with each qualified name cut to its last two parts, for where there is little room. */
const brief = (text) => text.replace(/\b(?:\w+::)+(?=\w+::~?\w+)/g, "");

const pathOf = (step) => step.file === undefined ? "" : data.files[step.file].path;
const placeOf = (step) => pathOf(step) + (step.line ? `:${step.line}` : "");
const stepsOf = (finding) => finding.flows.flatMap((flow) => flow.steps).map((index) => data.steps[index]);

/* A place whose folder gives way first when there is no room. */
function place(step) {
    const text = placeOf(step);
    const cut = text.lastIndexOf("/") + 1;
    return el("span.place", {title: text}, el("span.folder", text.slice(0, cut)), el("span.file", text.slice(cut)));
}

const within = (step) => step.function && el("span.within", {title: step.function}, brief(step.function));

const verdictBadge = ({verdict, explained}) => verdict && el("span.badge.verdict", {title: explained}, verdict);

const outcomeBadge = ({confirmation}) => confirmation &&
    el(`span.badge.outcome.${confirmation.outcome}`, {title: confirmation.text}, confirmation.outcome);

const isNew = (finding) => data.summary.has_baseline && !finding.known;
const newBadge = (finding) => isNew(finding) && el("span.badge.new", "new");

/* A Map from each key to its items, both in the order of `items`. */
function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        if (!groups.has(key))
            groups.set(key, []);
        groups.get(key).push(item);
    }
    return groups;
}

/* The fragment that names a state of the page. */
function address(state) {
    return `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;
}

/* Nodes for the first `size` items, then a button that puts the next ones in its own place. */
function inBatches(items, size, render) {
    const nodes = items.slice(0, size).map((item) => render(item));
    if (items.length <= size)
        return nodes;
    const showMore = (event) => event.target.replaceWith(...inBatches(items.slice(size), Math.max(size, 200), render));
    return [...nodes, el("button.link.more", {click: showMore}, `Show more (${number(items.length - size)} left)`)];
}

/* A finding's story for a ticket, as plain text or as Markdown. Both have every step. */
/* global data, withNames, placeOf, sentence */
/* exported storyText, storyMarkdown */

const sourceOf = (step) => step.from === undefined ? "" : (step.source || data.files[step.file].lines[step.line]).trim();
const storyRow = (step, text = step.text) => ({place: placeOf(step), text: text || "", source: sourceOf(step)});

/* [{title, rows}] */
function storyParts(finding) {
    const hasThreads = finding.flows.some(({thread}) => thread > 1);
    const titleOf = ({label, thread}) => hasThreads && !/\bthread\b/.test(label) ? `${label} (thread ${thread})` : label;
    const rows = (indices, textOf) => (indices || []).map((index) => data.steps[index]).map((step) => storyRow(step, textOf(step)));
    return [
        ...finding.flows.map((flow) => ({title: titleOf(flow), rows: rows(flow.steps, (step) => step.text)})),
        {title: "stack, innermost first",
            rows: rows(finding.confirmation?.stack, (frame) => `${frame.function || "??"} ${frame.text || ""}`.trim())},
        {title: "also at", rows: rows(finding.places, (step) => step.function)},
    ].filter((part) => part.rows.length);
}

/* [[label, text]] */
function storyNotes(finding) {
    const trigger = data.steps[finding.trigger];
    const {confirmation} = finding;
    return [
        ["trigger", trigger && [trigger.text, placeOf(trigger)].filter(Boolean).join(", at ")],
        ["verdict", finding.explained],
        ["cause", finding.group.length > 1 && `${finding.cause} (${finding.group.length} findings have it)`],
        ["confirmation", confirmation && [confirmation.outcome, confirmation.text].filter(Boolean).join(": ")],
        ["injected", confirmation?.injected],
        ["caveat", confirmation?.caveat],
        ...finding.assumptions.map((text) => ["assumes", text]),
        ["also throws", finding.throws],
        ["baseline", finding.beyond || finding.reason],
        ["worse", finding.worse],
        ["help", finding.help],
    ].filter(([, text]) => text);
}

function storyText(finding) {
    const at = storyRow(data.steps[finding.at]);
    const rowLines = ({place, text, source}) => [`    ${[place, text].filter(Boolean).join("  ")}`, source && `      | ${source}`];
    return [
        [at.place, finding.level, `${finding.message} [${finding.rule}]`].filter(Boolean).join(": "),
        at.source && `      | ${at.source}`,
        ...storyParts(finding).flatMap(({title, rows}) => [`  ${title}:`, ...rows.flatMap(rowLines)]),
        ...storyNotes(finding).map(([label, text]) => `  ${label}: ${text}`),
        `  fingerprint: ${finding.id} (exitlint ${data.version})\n`,
    ].filter(Boolean).join("\n");
}

function codeSpan(text) {
    const longest = (text.match(/`+/g) || []).reduce((most, run) => Math.max(most, run.length), 0);
    const fence = "`".repeat(longest + 1);
    return longest ? `${fence} ${text} ${fence}` : fence + text + fence;
}

/* The zero-width space keeps two code spans apart. */
function markdownProse(text) {
    const escaped = (words) => words.replace(/[\\`*_[\]<>&|~$#@!]/g, "\\$&");
    const pieces = withNames(text, codeSpan, escaped);
    return pieces.map((piece, index) => piece || (index > 0 && index < pieces.length - 1 ? "\u200b" : "")).join("");
}

function storyMarkdown(finding) {
    const at = storyRow(data.steps[finding.at]);
    const item = ({place, text, source}, index) => {
        const bullet = `${index + 1}. `;
        const words = [place && codeSpan(place), markdownProse(text)].filter(Boolean).join(" ");
        return bullet + words + (source ? `\\\n${" ".repeat(bullet.length)}${codeSpan(source)}` : "");
    };
    return [
        `### ${markdownProse(finding.message)}`,
        `**${finding.level}** ${codeSpan(finding.rule)}${at.place ? ` at ${codeSpan(at.place)}` : ""}`,
        !finding.flows.length && at.source && `    ${at.source}`,
        ...storyParts(finding).flatMap(({title, rows}) => [`#### ${markdownProse(sentence(title))}`, rows.map(item).join("\n")]),
        storyNotes(finding).map(([label, text]) => `- **${label}:** ${markdownProse(text)}`).join("\n"),
        `Found by exitlint ${data.version}, with fingerprint ${codeSpan(finding.id)}.\n`,
    ].filter(Boolean).join("\n\n");
}

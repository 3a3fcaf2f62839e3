/* Links to findings that hold in a later report.
 *
 * Findings that share a rule, file, function and subject are alike, and their fingerprints differ only in a number that
 * shifts when one of them comes or goes. So a link also has marks: hashes of what told its finding from those. */
/* global data, address, groupBy */
/* exported linkState, linkTo, followLink */

const IDENTITY_DIGITS = 16; /* as in fingerprint.h */
const MARK_DIGITS = 5;
const WIDE_LINES = 5;

const identityOf = (id) => id.slice(0, IDENTITY_DIGITS);
const ALIKE = groupBy(data.findings, ({id}) => identityOf(id));
const alikeOf = (id) => ALIKE.get(identityOf(id)) || [];

/* FNV-1a */
function markOf(...parts) {
    let hash = 0x811c9dc5;
    for (const character of parts.join("\n"))
        hash = Math.imul(hash ^ character.codePointAt(0), 0x01000193);
    return (hash >>> 0).toString(36).padStart(MARK_DIGITS, "0").slice(-MARK_DIGITS);
}

function codeAround(step, before, after) {
    const lines = data.files[step.file]?.lines || {};
    return Array.from({length: before + 1 + after}, (_, index) => lines[step.line - before + index]).join("").replace(/\s/g, "");
}

const lineMark = (finding, step) => markOf(finding.rule, finding.subject, step.function, codeAround(step, 0, 0));

/* The surest is first. The last is all that outlasts an edit of the finding's own line. */
function marksOf(finding) {
    const at = data.steps[finding.at];
    finding.marks = finding.marks || [
        markOf(finding.signature, at.line, at.from, codeAround(at, WIDE_LINES, WIDE_LINES)),
        markOf(finding.signature, "before", codeAround(at, 1, 0)),
        lineMark(finding, at),
        markOf(finding.signature, finding.message.replace(/\d/g, "")),
    ];
    return finding.marks;
}

const withMark = (findings, mark) => findings.filter((finding) => marksOf(finding).includes(mark));

/* The part of the page's state that names a finding. */
function linkState(finding) {
    const isTelling = (mark) => alikeOf(finding.id).every((other) => other === finding || !marksOf(other).includes(mark));
    return {finding: finding.id, mark: marksOf(finding).filter(isTelling).join(".")};
}

const linkTo = (finding, state = {}) => address({...state, ...linkState(finding)});

function followFingerprint(id) {
    const alike = alikeOf(id);
    const doubt = alike.length > 1 &&
        `This link gives only a number among ${alike.length} findings that are alike. If it is older than the report, it may mean another.`;
    return {finding: alike.find((finding) => finding.id === id), doubt, alike};
}

function followMarks(id, marks) {
    const alike = alikeOf(id);
    const mark = marks.find((candidate) => withMark(alike, candidate).length === 1);
    const [finding] = withMark(alike, mark);
    if (finding && marksOf(finding).slice(0, -1).includes(mark))
        return {finding, alike};
    const holder = data.findings.find((other) => other.places.some((index) => marks.includes(lineMark(other, data.steps[index]))));
    if (holder)
        return {finding: holder, alike, doubt: "The place that this link names is now one of this finding's other places."};
    return {finding, alike, doubt: "The line that this link names has changed. This finding has the same function and message."};
}

/* {finding, doubt, alike}: what the state names, if it is here; a sentence if that is a guess; and those like it. */
const followLink = ({finding, mark}) => mark ? followMarks(finding, mark.split(".")) : followFingerprint(finding);

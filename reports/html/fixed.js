/* The findings that the base of a change or the baseline has, and that this run does not. */
/* global data, el, prose, counted, inBatches */
/* exported hasAbsent, wasFixed, fixedPage */

const ABSENT_AT_FIRST = 100;

const ABSENCES = [
    ["change", "Fixed by this change", "The base has them, at these lines of its own."],
    ["fixed", "Fixed since the baseline", "Run exitlint baseline --prune to remove their entries, so that they cannot come back unseen."],
    ["unjudged", "Not judged", "The baseline has them, and this run could not have found them: their rule is off, their file is " +
        "not analysed, or some unit has a problem."],
];

const hasAbsent = () => ABSENCES.some(([key]) => data.absent[key].length);
const wasFixed = (id) => [...data.absent.change, ...data.absent.fixed].some((entry) => entry.id === id);

function absentRow({rule, message, path, line, function: name, subject, reason}) {
    const names = [name, subject].filter(Boolean).map((text, index) => [index > 0 && ", about ", el("code", text)]);
    return el("div.absent", el("span.row-rule", rule), el("span.where", (path || "") + (line ? `:${line}` : "")),
        el("span.what", message ? prose(message) : names, reason && el("p.remarks", reason)));
}

function absentSection([key, title, meaning]) {
    const entries = data.absent[key];
    return entries.length > 0 && el(`section.absent-${key}`, el("h3", `${title}: ${counted(entries.length, "finding")}`),
        el("p.lead", meaning), el("div.table", inBatches(entries, ABSENT_AT_FIRST, absentRow)));
}

const fixedPage = () => el("div.sheet", el("h2", "No longer found"),
    hasAbsent() ? ABSENCES.map(absentSection) : el("p.lead", "Nothing was fixed since a baseline or the base of a change."));

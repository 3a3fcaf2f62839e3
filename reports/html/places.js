/* The other places of a finding and of its cause. */
/* global data, el, prose, place, placeOf, counted, number, inBatches, linkTo, verdictBadge, outcomeBadge, newBadge */
/* exported findingRow, otherPlaces */

const PLACES_AT_FIRST = 20;

/* It links to that finding's story, under the filters that are set when it is clicked. */
function findingRow(finding, linkHere) {
    const follow = (event) => event.currentTarget.setAttribute("href", linkHere(finding));
    const at = data.steps[finding.at];
    return el("div.other-place", el("a", {href: linkTo(finding), click: follow}, place(at)),
        el("code", at.function), el(`span.level.${finding.level}`, finding.level),
        el("span.remarks", finding.verdict !== "supported" && verdictBadge(finding), outcomeBadge(finding), newBadge(finding)));
}

function countedRow(finding, step) {
    return el("div.other-place", place(step), el("code", step.function), el(`span.level.${finding.level}`, finding.level),
        el("span.remarks", `counted with ${placeOf(data.steps[finding.at])}`));
}

const unnamedCount = ({count = 1, places}) => count - 1 - places.length;

/* {count, node}: all places of the `members` of a cause, but for that of `finding`. */
function otherPlaces(finding, members, linkHere) {
    const all = [finding, ...members.filter((member) => member !== finding)];
    const rows = all.flatMap((member) => [
        ...(member === finding ? [] : [() => findingRow(member, linkHere)]),
        ...member.places.map((index) => () => countedRow(member, data.steps[index])),
    ]);
    const unnamed = all.reduce((sum, member) => sum + unnamedCount(member), 0);
    const count = rows.length + unnamed;
    const node = count > 0 && el("section.other-places", {tabindex: "-1"},
        el("h3", counted(count, "other place"), finding.cause && [" with this cause: ", ...prose(finding.cause)]),
        rows.length > 0 && el("div.table", inBatches(rows, PLACES_AT_FIRST, (row) => row())),
        unnamed > 0 && el("p.remarks", `These stored results only count ${number(unnamed)} of them. A new check names each.`));
    return {count, node};
}

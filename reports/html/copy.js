/* The buttons that put a finding on the clipboard: its link, its story, and the comment that silences it. */
/* global data, byId, el, counted, placeOf, linkTo, storyText, storyMarkdown */
/* exported copyBar */

function offerByHand(text) {
    const box = byId("by-hand").querySelector("textarea");
    box.value = text;
    byId("by-hand").showModal();
    box.select();
}

/* A page that is served over plain HTTP has no clipboard. */
async function copyText(text, status, advice) {
    try {
        await navigator.clipboard.writeText(text);
        status.textContent = `Copied. ${advice}`.trim();
    } catch {
        status.textContent = advice;
        offerByHand(text);
    }
}

/* A comment needs a line of source, and an unused comment is there to be deleted. */
const canSuppress = (finding) => data.steps[finding.at].line > 0 && finding.rule !== "unused-suppression";

function suppressionAdvice(finding) {
    const others = finding.count ? ` Each of its places needs one, and it has ${counted(finding.count - 1, "other")}.` : "";
    return `Paste it on a line of its own above ${placeOf(data.steps[finding.at])}, and put your reason in place of REASON.${others}`;
}

/* {buttons, status}: the second says what a button has done. */
function copyBar(finding) {
    const status = el("p.copied", {role: "status"});
    const copier = (textOf, advice = "") => (event) => {
        event.preventDefault();
        copyText(textOf(event.currentTarget), status, advice);
    };
    const button = (id, label, ...what) => el("button.button", {id, click: copier(...what)}, label);
    const buttons = [
        el("a.button", {id: "permalink", href: linkTo(finding), click: copier(({href}) => href)}, "Copy link"),
        button("copy-text", "Copy text", () => storyText(finding)),
        button("copy-markdown", "Copy Markdown", () => storyMarkdown(finding)),
        canSuppress(finding) && button("copy-suppression", "Copy suppression",
            () => `// exitlint-ignore ${finding.rule}: REASON`, suppressionAdvice(finding)),
    ];
    return {buttons, status};
}

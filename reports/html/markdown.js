/* The Markdown that the rules' pages use: headings, paragraphs, lists, tables and code. A link keeps only its text,
 * since the report travels without the manual. */
/* global el, highlight */
/* exported inline, markdown */

function inline(text) {
    return text.split(/(`[^`]+`|\*\*[^*]+\*\*|\[[^\]]+\]\([^)]*\))/).flatMap((piece, index) => {
        if (index % 2 === 0)
            return piece;
        if (piece.startsWith("`"))
            return el("code", piece.slice(1, -1));
        if (piece.startsWith("["))
            return inline(piece.slice(1, piece.indexOf("](")));
        return el("strong", inline(piece.slice(2, -2)));
    });
}

function codeBlock(text, language) {
    const isSource = ["c", "cpp", "c++"].includes(language);
    return el("pre", text.trimEnd().split("\n").map((line) => [...(isSource ? highlight(line) : [line]), "\n"]));
}

function markdownTable(text) {
    const [head, , ...body] = text.split("\n").map((row) => row.trim().slice(1, -1).split(/(?<!\\)\|/));
    const row = (cells, tag) => el("tr", cells.map((cell) => el(tag, inline(cell.trim()))));
    return el("table", row(head, "th"), body.map((cells) => row(cells, "td")));
}

function markdownBlock(text) {
    const bullet = /^(?:[-*]|\d+\.) /m;
    if (text.startsWith("# "))
        return null;
    if (text.startsWith("#"))
        return el("h4", inline(text.replace(/^#+ /, "")));
    if (text.startsWith("    "))
        return codeBlock(text.replace(/^ {4}/gm, ""), "");
    if (text.startsWith("|"))
        return markdownTable(text);
    if (text.search(bullet) === 0)
        return el(/^\d/.test(text) ? "ol" : "ul", text.split(bullet).slice(1).map((item) => el("li", inline(item))));
    return el("p", inline(text));
}

function markdown(page) {
    return page.split(/^```/m).flatMap((part, index) => {
        if (index % 2 === 1)
            return codeBlock(part.slice(part.indexOf("\n") + 1), part.slice(0, part.indexOf("\n")).trim());
        const blocks = part.replace(/^#+ .*$/gm, "\n$&\n").split(/\n\s*\n/);
        return blocks.map((block) => block.replace(/^\n+|\s+$/g, "")).filter(Boolean).map(markdownBlock);
    });
}

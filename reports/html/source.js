/* C and C++ source, highlighted one line at a time, and what is said in place of a file that has changed. */
/* global data, byId, el, inBatches */
/* exported highlight, sourceView, outdatedNote, showOutdatedBanner */

const CONTEXT_LINES = 5;
const OUTDATED_AT_FIRST = 8;

const KEYWORDS = new Set(`alignas alignof asm auto bool break case catch char class co_await co_return co_yield concept
    const const_cast consteval constexpr constinit continue decltype default delete do double dynamic_cast else enum
    explicit extern final float for friend goto if inline int long mutable namespace new noexcept operator override
    private protected public register reinterpret_cast requires restrict return short signed sizeof static static_assert
    static_cast struct switch template this thread_local throw try typedef typeid typename union unsigned using virtual
    void volatile while _Atomic _Bool _Noreturn _Thread_local __attribute__`.split(/\s+/));

const TOKEN = new RegExp([
    /(?<comment>\/\/.*|\/\*.*?(?:\*\/|$))/,
    /(?<string>"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'|(?<=#\s*include\s*)<[^>]*>)/,
    /(?<keyword>^\s*#\s*\w+)/,
    /(?<constant>\b(?:\d[\w.']*|true|false|nullptr|NULL)\b)/,
    /(?<word>[A-Za-z_]\w*)/,
].map((part) => part.source).join("|"), "g");

function wordKind(word, following) {
    if (KEYWORDS.has(word))
        return "keyword";
    if (/^[A-Z_][A-Z\d_]{2,}$/.test(word))
        return "constant";
    return /^\s?\(/.test(following) ? "call" : null;
}

/* [{start, end, kind}] that cover the line. */
function tokenise(text, inComment) {
    const tokens = [];
    let done = 0;
    const add = (end, kind) => {
        if (end > done)
            tokens.push({start: done, end, kind});
        done = end;
    };
    if (inComment)
        add(text.includes("*/") ? text.indexOf("*/") + 2 : text.length, "comment");
    const offset = done;
    for (const match of text.slice(offset).matchAll(TOKEN)) {
        const kind = Object.keys(match.groups).find((name) => match.groups[name] !== undefined);
        const end = offset + match.index + match[0].length;
        add(offset + match.index, null);
        add(end, kind === "word" ? wordKind(match[0], text.slice(end, end + 2)) : kind);
    }
    add(text.length, null);
    return tokens;
}

/* Nodes for one line, with the part from `from` to `to` marked. */
function highlight(text, {inComment = false, from = 0, to = 0} = {}) {
    const tokens = tokenise(text, inComment);
    const part = (start, end) => tokens.flatMap((token) => {
        const piece = text.slice(Math.max(token.start, start), Math.min(token.end, end));
        return piece ? [token.kind ? el(`span.${token.kind}`, piece) : piece] : [];
    });
    return to > from ? [...part(0, from), el("mark", part(from, to)), ...part(to, text.length)] : part(0, text.length);
}

const indentOf = (text) => text.trim() ? text.search(/\S/) : Infinity;

/* The data counts characters, and JavaScript counts UTF-16 units. */
const unitsIn = (text, characters) => Array.from(text).slice(0, characters).join("").length;

function sourceLine(step, line, text, indent) {
    const options = {inComment: data.files[step.file].commented[line]};
    if (line === step.line) {
        options.from = Math.max(unitsIn(text, step.from) - indent, 0);
        options.to = unitsIn(text, step.to) - indent;
    }
    return el(line === step.line ? "div.line.current" : "div.line",
        el("span.number", {"aria-hidden": "true"}, String(line)), el("code", highlight(text.slice(indent), options)));
}

/* What stands in for the step's source if its file has changed since the analysis, or else null. */
function outdatedNote(step) {
    if (!step.line || !data.files[step.file].outdated)
        return null;
    return el("p.source.outdated", "Source not shown: this file has changed since it was analysed.");
}

/* Names the files that have changed since the analysis, above every view. */
function showOutdatedBanner() {
    const paths = data.files.filter((file) => file.outdated).map((file) => file.path).sort();
    if (!paths.length)
        return;
    byId("view-findings").before(el("div", {id: "outdated", role: "note"},
        el("strong", "Changed since the analysis:"), " ",
        inBatches(paths, OUTDATED_AT_FIRST, (path) => el("span", path !== paths[0] && ", ", el("code", path))),
        ". Source is left out there, and line numbers may be wrong. Run ", el("code", "exitlint check"), " again."));
}

/* The step's line, alone or with its neighbours, less their common indentation. With no source, it is outdatedNote. */
function sourceView(step, withContext) {
    if (step.from === undefined)
        return outdatedNote(step);
    const {lines} = data.files[step.file];
    const reach = withContext ? CONTEXT_LINES : 0;
    const shown = [];
    for (let line = step.line - reach; line <= step.line + reach; line++)
        if (lines[line] !== undefined)
            shown.push([line, line === step.line && step.source ? step.source : lines[line]]);
    const indent = Math.min(...shown.map(([, text]) => indentOf(text)));
    return el(withContext ? "div.source.wide" : "div.source",
        el("div.lines", shown.map(([line, text]) => sourceLine(step, line, text, indent))));
}

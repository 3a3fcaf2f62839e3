/* The keyboard, and the two buttons in the corner. */
/* global byId */
/* exported listenToKeys */

function toggleTheme() {
    const root = document.documentElement;
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
}

const showKeys = () => byId("keys").showModal();

function actionFor(page, {key, target}) {
    const leave = () => page.focusStory();
    if (target.matches("input[type=search]"))
        return {Escape: leave, Enter: leave}[key];
    const moves = {j: () => page.choose(page.list.neighbour(1)), k: () => page.choose(page.list.neighbour(-1))};
    if (target.matches("select"))
        return {...moves, Escape: leave}[key];
    return {
        ...moves,
        "n": () => page.choose(page.list.sibling(1)),
        "p": () => page.choose(page.list.sibling(-1)),
        "u": () => byId("filter-unproven").click(),
        "s": () => page.detail.toggleContext(),
        "/": () => page.search(),
        "t": toggleTheme,
        "?": showKeys,
        "1": () => byId("tab-findings").click(),
        "2": () => byId("tab-map").click(),
        "3": () => byId("tab-coverage").click(),
        "4": () => byId("tab-fixed").click(),
    }[key];
}

/* A browser limits how often the address may change, so it is not written while a key repeats. */
function listenToKeys(page) {
    byId("theme").addEventListener("click", toggleTheme);
    byId("show-keys").addEventListener("click", showKeys);
    addEventListener("keydown", (event) => {
        const isFree = !event.ctrlKey && !event.metaKey && !event.altKey && !document.querySelector("dialog[open]");
        const action = isFree && actionFor(page, event);
        if (!action)
            return;
        event.preventDefault();
        page.holdAddress(event.repeat);
        action();
    });
    for (const event of ["keyup", "blur"])
        addEventListener(event, () => page.holdAddress(false));
}

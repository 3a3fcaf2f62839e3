/* The state of the page is its address: the view, the filters and the finding. Everything else follows from that. */
/* global data, byId, counted, address, linkState, linkTo, followLink, FILTERS, arrangeFindings, isInSight, filterFindings,
   Controls, FindingList, Detail, exitMap, coveragePage, fixedPage, wasFixed, showHeader,
   showOutdatedBanner, listenToKeys */

const PAGES = {map: exitMap, coverage: coveragePage, fixed: fixedPage};
const VIEWS = ["findings", ...Object.keys(PAGES)];

function readState() {
    const parameters = new URLSearchParams(location.hash.slice(1));
    return Object.fromEntries(["view", ...FILTERS, "unproven", "finding", "mark"].map((key) => [key, parameters.get(key) || ""]));
}

class Page {
    constructor() {
        this.findings = arrangeFindings(data.findings);
        this.state = readState();
        this.isAddressHeld = false;
        this.offsets = {}; /* of each view, where the whole page scrolls */
        const linkHere = (finding) => linkTo(finding, this.state);
        this.detail = new Detail(byId("detail"), linkHere);
        this.list = new FindingList(byId("list"), linkHere);
        this.controls = new Controls((changes, goesOn) => this.filter(changes, goesOn));
    }

    get view() {
        return VIEWS.includes(this.state.view) ? this.state.view : "findings";
    }

    /* Changes the state without a new entry in the browser's history. */
    amend(changes) {
        const last = this.view;
        this.offsets[last] = scrollY;
        this.state = {...this.state, ...changes};
        this.render();
        if (this.view !== last)
            scrollTo(0, this.offsets[this.view] || 0);
        this.writeAddress();
    }

    writeAddress() {
        if (!this.isAddressHeld)
            history.replaceState(null, "", address(this.state));
    }

    holdAddress(isHeld) {
        const wasHeld = this.isAddressHeld;
        this.isAddressHeld = isHeld;
        if (wasHeld)
            this.writeAddress();
    }

    /* Each filter is an entry in the history, so that Back undoes it. */
    filter(changes, goesOn) {
        if (!goesOn)
            history.pushState(null, "");
        this.amend({...changes, view: "", finding: "", mark: ""});
    }

    choose(finding) {
        this.amend({view: "", ...(finding && linkState(finding))});
        this.revealStory();
    }

    search() {
        this.amend({view: ""});
        byId("filter-text").select();
    }

    followAddress() {
        const state = readState();
        this.amend(state);
        if (this.view !== "findings")
            byId(`view-${this.view}`).focus({preventScroll: true});
        else if (state.finding)
            this.revealStory();
        else
            this.focusStory();
    }

    /* The keys that scroll then move the story. */
    focusStory() {
        byId("detail").focus({preventScroll: true});
    }

    /* On a narrow screen the list is above the story, and the whole page scrolls. */
    revealStory() {
        byId("list").scrollIntoView();
        this.focusStory();
    }

    render() {
        for (const view of VIEWS)
            byId(`view-${view}`).hidden = view !== this.view;
        const pane = byId(`view-${this.view}`);
        if (this.view === "findings")
            this.renderFindings();
        else if (!pane.firstChild)
            pane.append(PAGES[this.view]());
        for (const view of VIEWS) {
            byId(`tab-${view}`).href = address({...this.state, view: view === "findings" ? "" : view}).replace(/^#$/, "#view=findings");
            byId(`tab-${view}`).setAttribute("aria-current", view === this.view ? "page" : "false");
        }
    }

    /* The finding that is shown goes into the state, so that an address that is saved means that one. */
    renderFindings() {
        const linked = this.state.finding ? followLink(this.state) : null;
        if (linked?.finding && !isInSight(linked.finding, this.state))
            this.state.unproven = "on";
        const canSee = (finding) => isInSight(finding, this.state);
        const inSight = this.findings.filter(canSee);
        const kept = filterFindings(inSight, this.state);
        const {finding, doubt, alike} = linked || {finding: kept[0]};
        if (finding && !doubt)
            Object.assign(this.state, linkState(finding));
        this.controls.show(this.state, inSight, kept);
        this.list.show(kept, finding);
        if (finding)
            this.detail.show(finding, finding.group.filter(canSee), doubt || null);
        else if (linked)
            this.showGone(alike);
        else
            this.showNothing(inSight);
    }

    showGone(alike) {
        if (alike.length)
            this.detail.showMessage("That finding is gone, or its code has changed",
                "These have the same rule, function and subject:", alike);
        else if (wasFixed(this.state.finding))
            this.detail.showMessage("That finding is gone", "It is fixed, so it is not in this report.");
        else
            this.detail.showMessage("That finding is not in this report",
                "It is gone if it was fixed or suppressed. Or its function or file was renamed, or this run left it out.");
    }

    showNothing(inSight) {
        const hidden = filterFindings(this.findings, this.state).length;
        const hint = hidden ? ` The switch shows ${counted(hidden, "unproven finding")}.` : "";
        if (inSight.length)
            this.detail.showMessage("Nothing matches", `Clear a filter to see more.${hint}`);
        else
            this.detail.showMessage(data.headline, data.coverage + hint);
    }
}

function start() {
    showHeader();
    showOutdatedBanner();
    const page = new Page();
    history.scrollRestoration = "manual";
    addEventListener("hashchange", () => page.followAddress());
    byId("list").addEventListener("click", ({target}) => target.closest("[aria-current]") && page.revealStory());
    listenToKeys(page);
    page.followAddress();
}

start();

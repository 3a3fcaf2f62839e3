/* What the parts of each rule's story mean, for its diagram. A plot has:
 *
 *   kind      the icon of what the story is about
 *   subject   words for that, where the finding has no name for it
 *   note      what is to be said about it
 *   verbs     by a flow's label, what the flow does to it; a flow with no verb has no arrow to it
 *   roles     by the label of a thread's first flow, what that thread is
 *   handover  how the first half of one thread's story leads to the second */
/* global data, brief */
/* exported plotOf, flowStep */

/* The last step of that kind in a flow, if any. */
const flowStep = (flow, kind) => flow.steps.map((index) => data.steps[index]).findLast((step) => step.kind === kind);

const flowNamed = (finding, label) => finding.flows.find((flow) => flow.label === label);
const storyHas = (finding, kind) => finding.flows.some((flow) => flowStep(flow, kind));

function thrownPlot(finding) {
    const {function: name} = data.steps[finding.at];
    return {kind: "exception", note: name && `is not caught in ${brief(name)}`, verbs: {"throws": "throws", "at load": "throws"}};
}

function exitDeadlockPlot({flows: [first]}) {
    return {kind: "lock", verbs: {"holding": "still holds", "at exit": "locks again"},
        handover: flowStep(first, "handler") && "a later handler runs"};
}

function exitUnderLockPlot(finding) {
    const isDestroyed = storyHas(finding, "handler");
    return {kind: "lock", verbs: {"holding": "still holds", "at exit": isDestroyed ? "destroys it" : "would lock again"}};
}

function joinDeadlockPlot(finding) {
    if (flowNamed(finding, "start"))
        return {kind: "thread", subject: "its own thread", verbs: {thread: "joins"},
            roles: {start: "starts thread 2", thread: "joins itself"}};
    if (flowNamed(finding, "at exit"))
        return {kind: "thread", subject: "the exiting thread", verbs: {"thread": "runs on it", "at exit": "joins it"}};
    return {kind: "lock", verbs: {holding: "still holds", thread: "waits for it"},
        roles: {holding: "holds the lock, and waits for thread 2", thread: "needs the lock before it can end"}};
}

function exitWaitPlot(finding) {
    const exits = "runs the exit handler, which waits";
    const roles = {"thread": "is blocked", "exiting": exits, "at exit": exits};
    if (flowNamed(finding, "never reached"))
        return {note: "the handler waits on it", verbs: {"never reached": "would end the wait"}};
    if (storyHas(finding, "take"))
        return {kind: "lock", verbs: {"thread": "still holds", "at exit": "waits for it"}, roles};
    if (finding.subject)
        return {verbs: {"thread": "waits on it", "at exit": "destroys it"}, roles};
    return {kind: "thread", subject: "the end of thread 1", verbs: {"thread": "never gets there", "at exit": "waits for it"}, roles};
}

function threadAtExitPlot(finding) {
    if (flowNamed(finding, "start"))
        return {kind: "thread", note: "is still joinable", verbs: {"start": "starts it", "at exit": "destroys it"},
            roles: {start: "starts thread 2, and exits", thread: "is not joined"}};
    return {verbs: {"thread": "uses it", "at exit": "destroys it"},
        roles: {"thread": "is still running", "exit": "exits", "at exit": "exits"}};
}

function joinableThreadPlot(finding) {
    return {kind: "thread", subject: !finding.subject && "the thread", note: "is still joinable",
        verbs: {start: "starts it", end: "destroys its std::thread", restart: "replaces its std::thread"},
        roles: {start: "starts thread 2, and owns it", thread: "is not joined"}};
}

function loaderDeadlockPlot() {
    const holds = "holds the loader's lock, and waits for thread 2";
    return {kind: "lock", subject: "the loader's lock",
        verbs: {"at load": "still holds", "at unload": "still holds", "thread": "waits for it"},
        roles: {"at load": holds, "at unload": holds, "thread": "needs the loader's lock"}};
}

function unloadDanglingPlot() {
    const outlives = "outlives the library";
    return {note: "goes with the library",
        verbs: {"loaded": "leaves it behind", "at unload": "leaves it behind", "after dlclose": "runs it"},
        roles: {"loaded": "uses the library, which is then unloaded", "in use": outlives, "after dlclose": outlives}};
}

const PLOTS = new Map(Object.entries({
    "exit-deadlock": exitDeadlockPlot,
    "exit-under-lock": exitUnderLockPlot,
    "self-deadlock": () => ({kind: "lock", verbs: {holding: "locks again"}}),
    "lock-leak": () => ({kind: "lock", verbs: {holding: "leaves it locked"}}),
    "lock-order": () => ({kind: "lock"}),
    "join-deadlock": joinDeadlockPlot,
    "joinable-thread": joinableThreadPlot,
    "teardown-order": () => ({verbs: {first: "destroys it", then: "uses it afterwards"}}),
    "thread-at-exit": threadAtExitPlot,
    "exit-wait": exitWaitPlot,
    "driver-after-exit": () => ({note: "its runtime may have shut down", verbs: {"at exit": "calls"}}),
    "exit-in-handler": () => ({kind: "exit", subject: "a second exit", verbs: {"at exit": "starts"}}),
    "signal-exit": (finding) => ({kind: "lock", note: "the interrupted code may hold it",
        verbs: {[finding.flows.at(-1).label]: "locks"}}),
    "fork-exit": (finding) => finding.subject
        ? {kind: "lock", note: "another thread may have held it at the fork", verbs: {"at exit": "locks"}}
        : {kind: "thread", subject: "a thread that only the parent has", verbs: {"at exit": "joins"}},
    "throwing-dealloc": thrownPlot,
    "throwing-c-api": thrownPlot,
    "throwing-init": (finding) => finding.subject ? thrownPlot(finding) : {},
    "init-order": () => ({verbs: {first: "uses it too early", then: "builds it"}}),
    "unload-dangling": unloadDanglingPlot,
    "loader-deadlock": loaderDeadlockPlot,
    "symbol-clash": () => ({subject: "one lookup scope", note: "one library's copy can serve both", verbs: {exports: "both are in"}}),
    "library-exit": () => ({kind: "exit", verbs: {exits: "reaches"}}),
    "unchecked-lookup": () => ({note: "can return null", verbs: {null: "uses the result of"}}),
}));

function plotOf(finding) {
    const plot = PLOTS.has(finding.rule) ? PLOTS.get(finding.rule)(finding) : {};
    return {kind: "subject", ...plot,
        verbs: new Map(Object.entries(plot.verbs || {})), roles: new Map(Object.entries(plot.roles || {}))};
}

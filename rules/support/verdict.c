#include "rules/support/verdict.h"

#include "rules/engine/refute/second_look.h"

typedef enum { LINK, GUESS, LONG_SHOT = HOPELESS } Weight;

static const struct {
    Evidence evidence;
    Weight weight;
    const char *name, *text;
} kinds[] = {
    /* clang-format off */
    {EVIDENCE_MODEL,         LINK,      "model",         "a model says that an outside function can exit or throw"},
    {EVIDENCE_SYSTEM,        LINK,      "library-throw", "the throw is in a library's header"},
    {EVIDENCE_VIRTUAL,       LINK,      "virtual",       "a virtual call reaches one of a few overriders"},
    {EVIDENCE_POINTER,       LINK,      "pointer",       "a call through a pointer reaches one of a few functions"},
    {EVIDENCE_BY_TYPE,       LINK,      "by-field",      "two locks are matched by their class and field"},
    {EVIDENCE_OWNER,         LINK,      "last-owner",    "a shared object's last owner goes away on the path"},
    {EVIDENCE_LOAD_ORDER,    LINK,      "load-order",    "the compiler and the linker choose this order, which the language leaves open"},
    {EVIDENCE_WIDE,          GUESS,     "many-targets",  "a call, or a chain of them, reaches the one of very many targets that throws or waits"},
    {EVIDENCE_IMPORT,        GUESS,     "import",        "a function exits, of which it is known only that its library imports exit"},
    {EVIDENCE_INVARIANT,     GUESS,     "invariant",     "the program's own data fails a check, or a call fails that does so only on misuse"},
    {EVIDENCE_STUB,          GUESS,     "always-fails",  "of a call's several targets, one runs that always exits or throws"},
    {EVIDENCE_FIRST_USE,     GUESS,     "first-use",     "one-time set-up on the path has not run before"},
    {EVIDENCE_GUARDED,       GUESS,     "guarded",       "a callee's test of the program's data goes the way to the fault"},
    {EVIDENCE_GUESSED_USE,   GUESS,     "guessed-use",   "the call that leads to the use has this target at that time"},
    {EVIDENCE_UNSEEN_USE,    GUESS,     "unseen-use",    "a call that is given the object's address uses the object"},
    {EVIDENCE_UNSEEN_RELEASE, GUESS,    "unseen-release", "a destructor or other noexcept code calls it, though none in sight does"},
    {EVIDENCE_UNSEEN_LOCK,   GUESS,     "unseen-lock",   "a lock whose workings are out of sight is not recursive"},
    {EVIDENCE_AT_ONCE,       GUESS,     "at-once",       "two threads are on these paths at the same time"},
    {EVIDENCE_HANDLER_ORDER, GUESS,     "handler-order", "the two exit handlers run in this order"},
    {EVIDENCE_CALL_ORDER,    GUESS,     "call-order",    "the calls come in this order, with none between them that joins the thread"},
    {EVIDENCE_SEPARATE_TESTS, GUESS,    "separate-tests", "the test that starts the thread says nothing of the one that skips its join"},
    {EVIDENCE_UNCAUGHT,      LONG_SHOT, "uncaught",      "something catches the exception, though nothing in sight does"},
    {EVIDENCE_UNLOADED,      GUESS,     "unloaded",      "some program unloads the library with dlclose"},
    {EVIDENCE_JOIN_RELIED_ON, GUESS,    "relies-on-join", "the code after a join that fails needs the thread to have ended"},
    {EVIDENCE_JOIN_REFUSED,  LONG_SHOT, "refused-join",  "a join that only returns an error does harm, though the code goes on"},
    {EVIDENCE_OTHER_THREAD,  LONG_SHOT, "other-thread",  "the handle that a thread joins is its own, and not that of another like it"},
    {EVIDENCE_OTHER_OWNER,   LONG_SHOT, "other-owner",   "a thread is its object's last owner, though another keeps it or joins first"},
    {EVIDENCE_STILL_BLOCKED, GUESS,     "still-blocked", "a thread is in the blocking call at exit, and nothing outside the program ends that call"},
    {EVIDENCE_OTHER_WAKER,   GUESS,     "other-waker",   "another thread that can end the wait does not"},
    {EVIDENCE_NOT_STOPPED,   GUESS,     "not-stopped",   "the process exits without the call that stops the thread"},
    {EVIDENCE_BRIEF_WAIT,    LONG_SHOT, "brief-wait",    "a call blocks for ever, though it seems to be over soon"},
    {EVIDENCE_MANY_GUARDS,   LONG_SHOT, "many-guards",   "many tests of the program's data all go the way to the wait"},
    {EVIDENCE_MANY_OWNERS,   LONG_SHOT, "many-objects",  "two locks are in one object, of a class that has many"},
    {EVIDENCE_OTHER_OBJECT,  LONG_SHOT, "other-object",  "two pointers that the path reads apart lead to one lock"},
    {EVIDENCE_GUESSED_TAKE,  LONG_SHOT, "guessed-take",  "the call that leads to the lock has this target while the lock is held"},
    {EVIDENCE_KEPT_HOLD,     LONG_SHOT, "kept-hold",     "the lock stays held, though the code on the way can release it"},
    {EVIDENCE_RELOCK_REFUSED, LONG_SHOT, "refused-relock", "a relock that only returns an error does harm, though the code goes on"},
    {EVIDENCE_LIBRARY_OWN,   LONG_SHOT, "library-own",   "a library waits for a lock of its own that it holds, with none of the project's code between"},
    {EVIDENCE_UNSEEN_THROW,  LONG_SHOT, "unseen-throw",  "a catch clause runs, though no known exception enters it"},
    {EVIDENCE_CHANGED,       LONG_SHOT, "changed",       "a call on the way changes a value that the path had set or tested"},
    {EVIDENCE_NEVER_STORED,  LONG_SHOT, "never-stored",  "a variable or field has a value that no analysed code gives it"},
    {EVIDENCE_BAD_VALUE,     LONG_SHOT, "no-enumerator", "a value is none of its enumeration's"},
    {EVIDENCE_RAN_BEFORE,    LONG_SHOT, "ran-before",    "one-time set-up has not run yet, though earlier calls or many others lead to it"},
    {EVIDENCE_THREAD_DONE,   LONG_SHOT, "thread-done",   "another thread uses the lock then, though it seems to be past that or not yet started"},
    {EVIDENCE_SAME_OBJECTS,  LONG_SHOT, "same-objects",  "two threads lock the same objects, though only one of them has both locks in one object"},
    {EVIDENCE_TWO_THREADS,   LONG_SHOT, "two-threads",   "two threads can be on these paths, though no two in sight can"},
    {EVIDENCE_OUTER_LOCK,    LONG_SHOT, "outer-lock",    "no outer lock keeps the threads apart, though both seem to hold one"},
    {EVIDENCE_ALLOWED_FOR,   LONG_SHOT, "allowed-for",   "what the code does to allow for this does not work"},
    {EVIDENCE_LINKAGE,       LONG_SHOT, "linkage",       "a library is not the shared object that it seems to be, or is loaded in an unusual way"},
    {EVIDENCE_LINKED_IN,     LONG_SHOT, "linked-in",     "the library is unloaded, though it is built or used as a part of the programs that link it"},
    {EVIDENCE_STAYS_LOADED,  LONG_SHOT, "stays-loaded",  "the library is unloaded, though it or its host seems to keep it loaded"},
    {EVIDENCE_NO_SHUTDOWN,   LONG_SHOT, "no-shutdown",   "the host unloads the library without the call that cleans up after it"},
    {EVIDENCE_NO_CALLER,     LONG_SHOT, "no-caller",     "some caller takes the path, though none of those in sight can"},
    {EVIDENCE_NOT_REPLAYED,  LONG_SHOT, "not-replayed",  "the path can run, though the second look did not get to its end"},
    /* clang-format on */
};

guint evidence_doubt(Evidence evidence)
{
    guint doubt = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++)
        doubt += evidence & kinds[i].evidence ? kinds[i].weight : 0;
    return doubt;
}

const char *evidence_name(Evidence kind)
{
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].evidence == kind)
            return kinds[i].name;
    return "";
}

Verdict evidence_verdict(Evidence evidence)
{
    guint doubt = evidence_doubt(evidence);
    return doubt >= HOPELESS ? VERDICT_UNPROVEN : doubt ? VERDICT_PLAUSIBLE : VERDICT_SUPPORTED;
}

Level verdict_level(Verdict verdict)
{
    return verdict == VERDICT_SUPPORTED   ? LEVEL_ERROR
           : verdict == VERDICT_PLAUSIBLE ? LEVEL_WARNING
                                          : LEVEL_NOTE;
}

void finding_judge(Finding *finding, Evidence evidence)
{
    finding->verdict = evidence_verdict(evidence);
    finding->level = MIN(finding->level, verdict_level(finding->verdict));
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!(evidence & kinds[i].evidence))
            continue;
        g_ptr_array_add(finding->evidence, g_strdup(kinds[i].name));
        if (kinds[i].weight)
            g_ptr_array_add(finding->assumptions, g_strdup(kinds[i].text));
    }
}

char *verdict_table(void)
{
    static const char *const weights[] = {[LINK] = "link", [GUESS] = "guess", [LONG_SHOT] = "long shot"};
    GString *table =
        g_string_new("A finding's verdict follows from the kinds of evidence in its story.\n\n"
                     "  supported  only links               the rule's level\n"
                     "  plausible  one guess                at most a warning\n"
                     "  unproven   more, or any long shot   counted; --unproven lists it as a note\n\n");
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++)
        g_string_append_printf(table, "  %-14s %-10s %s\n", kinds[i].name, weights[kinds[i].weight],
                               kinds[i].text);
    return g_string_free(table, FALSE);
}

/* What the rules found, in the form that the database stores and that reports read.
 *
 * Every string and array here is owned by the struct that holds it. A stored path is relative to the project
 * root when the file lies under it, and absolute otherwise. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { LEVEL_OFF, LEVEL_NOTE, LEVEL_WARNING, LEVEL_ERROR } Level;

/* Columns count bytes from 1. A shared object has a file and line 0. */
typedef struct {
    char *file; /* stored path, or NULL for no location */
    guint line, column;
    guint width; /* bytes to underline, or 0 if unknown */
} Location;

/* What a step does, for those who follow a story in a running process. */
typedef enum {
    STEP_OTHER,
    STEP_CALL,     /* calls `callee` */
    STEP_IMPLICIT, /* the compiler calls `callee`, such as a destructor at the end of a scope */
    STEP_HOLD,     /* takes the lock `subject`, which the steps after it hold */
    STEP_TAKE,     /* waits for the lock `subject`, in `callee` or, with none, in a loop of its function */
    STEP_WAIT,     /* waits for another thread, in `callee` if it has one */
    STEP_EXIT,    /* reaches `subject`, which is exit or quick_exit, in `callee`, or by returning from main */
    STEP_THROW,   /* throws `subject`, itself or in `callee`; it is NULL if the type is not known */
    STEP_HANDLER, /* makes `callee` an exit handler */
} StepKind;

typedef struct {
    Location at;
    char *text;                  /* "calls OpenClDevice::build (virtual)" */
    char *function;              /* the function that holds this step */
    guint first_line, last_line; /* that function's extent in at.file, or 0 */
    bool in_system_header;
    StepKind kind;
    char *callee, *subject; /* as the kind says, else NULL */
} Step;

/* One part of the story, in the order in which it happens. */
typedef struct {
    char *label;      /* "holding", "at exit", "throws" */
    guint thread;     /* parts with the same number run on one thread, one after the other */
    GPtrArray *steps; /* Step * */
} StoryPart;

/* How far a finding's story was borne out. Only a supported one can be an error, and an unproven one is a
 * note. */
typedef enum { VERDICT_SUPPORTED, VERDICT_PLAUSIBLE, VERDICT_UNPROVEN } Verdict;

typedef enum { TRIGGER_ALWAYS, TRIGGER_OUTSIDE, TRIGGER_INVARIANT, TRIGGER_FIRST_USE } TriggerKind;

/* A call of outside code, and a result of it that takes the path. */
typedef struct {
    char *callee; /* NULL if there is no such call */
    Location at;
    gint64 result;
} FailingCall;

/* What has to happen for the path to be taken. */
typedef struct {
    TriggerKind kind;
    char *text;  /* "when fopen fails"; NULL in an answer to `why` */
    Location at; /* of the test */
    FailingCall call;
} Trigger;

typedef enum {
    CONFIRMATION_CONFIRMED,    /* the process blocked or terminated at the predicted place */
    CONFIRMATION_SURVIVED,     /* the fault happened, and the process ended normally */
    CONFIRMATION_NOT_REACHED,  /* the command never got to the place */
    CONFIRMATION_INCONCLUSIVE, /* it crashed or ran out of time elsewhere, or the fault could not be injected
                                */
} ConfirmationOutcome;

#define CONFIRMATION_OUTCOMES (CONFIRMATION_INCONCLUSIVE + 1)

/* What `exitlint confirm` saw. */
typedef struct {
    ConfirmationOutcome outcome;
    char *text;           /* "the process blocked on 'mutex' in stop" */
    char *injected;       /* "called exit", "made fclose return -1"; NULL if the run was left alone */
    Location injected_at; /* where, if it was not */
    /* Step *: the frames of the thread that stopped, innermost first. Each has a `function`, or NULL for a
     * frame with no symbol, and `at` with no column if its line is known. Empty if nothing stopped. */
    GPtrArray *stack;
} Confirmation;

typedef struct {
    char *rule;
    Level level;
    char *message;
    Location at;
    char *function;         /* the function that holds `at` */
    char *signature;        /* tells it from its overloads: "(int) const"; NULL for C, or if not known */
    GPtrArray *overloads;   /* names: the signatures of the other functions of that name in at.file */
    char *subject;          /* the lock, exception type or object that the finding is about */
    Location subject_at;    /* its declaration, if known */
    GPtrArray *exceptions;  /* names: each type that it stands for, if its subject is one */
    GPtrArray *parts;       /* StoryPart *; "flows" in JSON */
    GPtrArray *assumptions; /* char *: "clBuildProgram can call exit(), as its model says" */
    Verdict verdict;
    Trigger trigger;
    GPtrArray *evidence;     /* char *: the names of the kinds of evidence that the verdict rests on */
    GPtrArray *other_places; /* Step *: the count - 1 further places, in source order, with no text */
    char *help;
    char *cause;       /* findings of one rule with the same text here are shown as a group; may be NULL */
    guint count;       /* how many places this finding stands for; at least 1 */
    guint rank;        /* orders findings of one level: lower is more certain; "doubt" in JSON */
    char *fingerprint; /* hex, unique in a run; NULL until analyzer/cli sets it */
    bool is_silenced;  /* a comment covers `at`, so suppress_apply will remove it; not stored */
    bool in_baseline;
    char *baseline_reason; /* what its entry in the baseline says, or NULL */
    char *beyond_baseline; /* if it has outgrown its entry, how: "LogError was not accepted"; else NULL */
    char *worsened;        /* if a change has made it worse, how; else NULL */
    Confirmation *confirmation; /* NULL if it was not tried */
} Finding;

typedef struct {
    char *lock;
    Location taken_at;
    GPtrArray *exits; /* Step *: the places that reach exit holding it */
} HandlerLock;

/* Something that exit() or quick_exit() runs. */
typedef struct {
    char *name;  /* "Pool::~Pool for 'pool'" */
    char *phase; /* "thread_local", "static", "atexit", "destructor attribute" or "quick_exit" */
    Location at;
    GPtrArray *locks; /* HandlerLock * */
    /* Only `exitlint handlers` has these two, which are otherwise NULL. */
    GPtrArray *waits;    /* Step *: where it can wait for another thread */
    GPtrArray *programs; /* names: the build's targets that have it */
} Handler;

/* One cause of something that was not seen, where that could hide a finding. */
typedef struct {
    char *kind; /* "unknown-call" */
    char *text;
    char *remedy;      /* a sentence; any further lines are for .exitlint.yml */
    GPtrArray *places; /* Step *: at least one, the worst first */
} BlindSpot;

typedef enum { UNIT_INCOMPLETE, UNIT_FAILED, UNIT_UNCHECKED, UNIT_SKIPPED } ProblemKind;

typedef struct {
    ProblemKind kind;
    char *file;
    char *cause;
} UnitProblem;

typedef struct {
    GPtrArray *findings;    /* Finding *, best first */
    GPtrArray *handlers;    /* Handler *, in run order as far as it is known */
    guint unit_count;       /* every unit of the project, with or without a problem */
    GPtrArray *problems;    /* UnitProblem *, sorted by file */
    GPtrArray *limitations; /* char *: each place where the analysis fell back to a coarser one */
    GPtrArray *blind_spots; /* BlindSpot *, the worst first */
    guint lock_count;
    bool has_survey;         /* those two are known, which they are not in what an older release stored */
    guint suppressed_count;  /* findings that a comment silenced; analyzer/cli sets it */
    GPtrArray *rules_off;    /* char *: the rules that did not run; analyzer/cli sets it */
    guint turned_off_count;  /* findings of a rule that is off in their files; analyzer/cli sets it */
    GPtrArray *left_out;     /* LeftOut *: see left_out.h; analyzer/cli sets it */
    GPtrArray *warnings;     /* char *: "FILE:LINE:COLUMN: ..." for each setting that does nothing */
    guint narrowed_count;    /* handlers that --locks or --waits left out; analyzer/cli sets it */
    GPtrArray *explanations; /* Explanation *: the answer to `why`; see explanation.h */
} Results;

/* Constructors copy their strings and start with empty arrays, which free their elements. */
Results *results_new(void);
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

Finding *finding_new(const char *rule, Level level);
void finding_free(Finding *finding);
StoryPart *finding_add_part(Finding *finding, const char *label, guint thread);

Confirmation *confirmation_new(ConfirmationOutcome outcome);
void confirmation_free(Confirmation *confirmation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Confirmation, confirmation_free)

/* Whether that is its place, or one of its others. */
bool finding_stands_for(const Finding *finding, const Location *at);

/* Makes one of `other_places` the headline. The story stays that of the old one, which joins the others. */
void finding_lead_with(Finding *finding, guint index);

GPtrArray *steps_new(void);
/* Appends a zeroed step to an array of steps. */
Step *steps_add(GPtrArray *steps);
void steps_sort(GPtrArray *steps); /* by file, line and column */
Location location_copy(const Location *at);
int location_compare(const Location *a, const Location *b);

/* "Names" are an array of char *, sorted and with no repeats. Adding copies the name. */
void names_add(GPtrArray *names, const char *name);
bool names_have(const GPtrArray *names, const char *name);

Handler *results_add_handler(Results *results, const char *name, const char *phase);
HandlerLock *handler_add_lock(Handler *handler, const char *lock);
BlindSpot *results_add_blind_spot(Results *results, const char *kind, const char *text, const char *remedy);
void results_add_problem(Results *results, ProblemKind kind, const char *file, const char *cause);

/* Best first: level, verdict, rank, number of steps, then place, rule and message. */
int finding_compare(const Finding *a, const Finding *b);
void results_sort(Results *results);

const char *level_name(Level level);
bool level_parse(const char *name, Level *level);

/* The name of the finding's verdict, or NULL if it had no second look, which leaves it with no trigger and
 * the default verdict. Such are the answers to `why`, unused suppressions, and what an older release stored.
 */
const char *finding_verdict_name(const Finding *finding);
const char *verdict_name(Verdict verdict);
bool verdict_parse(const char *name, Verdict *verdict);

const char *confirmation_outcome_name(ConfirmationOutcome outcome);
bool confirmation_outcome_parse(const char *name, ConfirmationOutcome *outcome);

/* What must be said beside a confirmation that took an injected fault. NULL for any other, and for NULL. */
const char *confirmation_caveat(const Confirmation *confirmation);
bool finding_is_confirmed(const Finding *finding);

const char *step_kind_name(StepKind kind);
bool step_kind_parse(const char *name, StepKind *kind);

const char *trigger_kind_name(TriggerKind kind);
bool trigger_kind_parse(const char *name, TriggerKind *kind);

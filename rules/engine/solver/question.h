/* All that a run learns about the rest of the codebase, beyond what digest.h covers, and all that it changes
 * outside its summary.
 *
 * A run is thus a function of its digest, its context and the answers that it gets. If the questions of an
 * earlier run get the same answers again, that run's summary still holds. */
#pragma once

#include "rules/engine/solver/solver.h"

typedef enum {
    ASK_SUMMARY,      /* of `function` in `context`; `number` says whether the asker takes over its hazards */
    ASK_REFINABLE,    /* whether `function` can afford one more context, for the constants in `context` */
    ASK_LINK,         /* what the asker means by function `sym` */
    ASK_OVERRIDER,    /* what method `sym` means on an object that is exactly a `type` */
    ASK_FUNCTOR,      /* what calling a `type` runs */
    ASK_POINTEE,      /* what destroying the object of smart pointer `type` runs */
    ASK_HOOKS,        /* the functions on the list that the made-up `sym` stands for */
    ASK_METHOD,       /* the method of `type` that LinkKind `number` names */
    ASK_FLOW,         /* what the asker's value `number` can hold */
    ASK_TABLE,        /* what a constant table holds at the address in `terms` */
    ASK_WRITES,       /* whether `function` may write `sym` */
    ASK_WRITERS,      /* which of the callees that the asker's body names may write `sym`; only as a digest */
    TELL_CALL,        /* the asker makes the call at site `number` under the locks in `terms` */
    TELL_REACHED,     /* `leak` */
    TELL_HANDED_OVER, /* `leak` */
    TELL_GIVEN_BACK,  /* the asker has taken the home-made lock `sym` and given it back */
    TELL_HOLD,        /* site `number` runs under a lock; `terms` has that and its HoldMode */
    TELL_LOCK, /* site `number` is a LockStep; `terms` has its lock, mode and action, and `leak` may be set */
    QUESTION_KIND_COUNT,
} QuestionKind;

typedef struct {
    QuestionKind kind;
    guint32 number;
    Function *function;
    Sym *sym, *type;
    Leak *leak;
    Context context;
    const Term *const *terms;
    guint term_count;
} Question;

typedef struct {
    union {
        Instance *instance;
        Function *function; /* may be NULL */
        bool is_so;
    };
    guint64 digest; /* of all that the asker can read off it */
} Answer;

typedef struct {
    Question question;
    Answer answer;
} Exchange;

/* The questions of one run, each once, in the order in which they were first asked. */
struct Dialogue {
    Solver *solver;
    Function *asker;
    GArray *exchanges;  /* Exchange */
    GHashTable *places; /* a question's hash to its place in `exchanges`, plus 1; NULL until dialogue_ask */
};

Dialogue dialogue_new(Solver *solver, Function *asker);
void dialogue_clear(Dialogue *dialogue);

/* A question that is asked again gets its first answer. Copies what it keeps. */
Answer dialogue_ask(Dialogue *dialogue, Question question);

/* For the questions of an earlier run, before any dialogue_ask. They differ from each other, and their arrays
 * outlive the dialogue. */
Answer dialogue_repeat(Dialogue *dialogue, const Question *question);

/* For a run that is not stored. */
Answer solver_answer(Solver *solver, Function *asker, const Question *question);

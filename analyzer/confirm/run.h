/* One run of the command under gdb. */
#pragma once

#include "analyzer/confirm/confirm.h"
#include "analyzer/confirm/plan.h"

typedef enum {
    INJECT_CAUSE,      /* the trigger's call fails, and a function that can exit or throw does so */
    INJECT_EXIT,       /* exit is called at the point */
    INJECT_AFTER_HOLD, /* exit is called on the line after the one that takes the lock */
    INJECT_TEST,       /* from the point on, the trigger's test goes the story's way */
    INJECT_ANY_TEST,   /* so does any test, up to the next step */
} InjectionKind;

typedef struct {
    InjectionKind kind;
    guint point;
} Injection;

typedef enum {
    END_EXITED, /* the command, or the process that had the fault */
    END_CRASHED,
    END_TIMED_OUT,
    END_BLOCKED,    /* as predicted */
    END_TERMINATED, /* as predicted */
} End;

typedef enum { PLACE_HAS_NO_CODE, PLACE_MISSED, PLACE_REACHED } Reach;

/* What a run showed. It owns its fields. */
typedef struct {
    End end;
    char *how;      /* "with status 1", "of SIGSEGV", "waiting for another thread's hold"; or NULL */
    bool has_story; /* some binary had the story's code */
    Reach hold;
    Reach trigger;  /* under the path's first function */
    GArray *points; /* Reach, for each point of the plan */
    bool has_fault; /* the exit, the throw or the second lock happened, on the finding's way */
    char *injected; /* or NULL */
    Location injected_at;
    GPtrArray *stack; /* Step *: at the end, or NULL */
} Sighting;

/* NULL with `error` set, as for confirm_finding. */
Sighting *run_command(const Experiment *experiment, const Plan *plan, Injection injection, GError **error);
void sighting_free(Sighting *sighting);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sighting, sighting_free)

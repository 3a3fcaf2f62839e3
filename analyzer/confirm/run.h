/* One run of the command under gdb. */
#pragma once

#include "analyzer/confirm/blocking.h"
#include "analyzer/confirm/confirm.h"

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
    bool awaits_handler; /* nothing is injected until the exit handler is registered */
} Injection;

typedef enum {
    END_EXITED, /* the command, or the process that had the fault */
    END_CRASHED,
    END_GIVEN_UP,   /* time ran out, or it is blocked for good at another place */
    END_BLOCKED,    /* as predicted */
    END_TERMINATED, /* as predicted */
} End;

typedef enum { PLACE_HAS_NO_CODE, PLACE_MISSED, PLACE_REACHED } Reach;

/* What a run showed. It owns its fields. */
typedef struct {
    End end;
    guint status;   /* if it exited */
    char *signal;   /* if it crashed, or NULL */
    Block block;    /* at the last look */
    bool has_story; /* some binary had the story's code */
    Reach hold;
    Reach trigger;         /* under the path's first function */
    Reach handler;         /* its registration */
    GArray *points;        /* Reach, for each point of the plan */
    bool has_late_handler; /* it was registered after the lock was first taken */
    bool awaited_handler;
    const Step *missing; /* the finding's step whose call the binary lacks, or NULL */
    bool has_fault;      /* the exit, the throw or the second lock happened, on the finding's way */
    bool exited_early;   /* exit was injected before the last step */
    char *injected;      /* or NULL */
    Location injected_at;
    GPtrArray *stack; /* Step *: at the end, or NULL */
} Sighting;

/* NULL with `error` set, as for confirm_finding. */
Sighting *run_command(const Experiment *experiment, const Plan *plan, Injection injection, GError **error);
void sighting_free(Sighting *sighting);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sighting, sighting_free)

Reach sighting_reach(const Sighting *sighting, guint point);

/* The last point that was reached, or -1. */
int sighting_last_point(const Sighting *sighting);

/* What the bodies alone say of locks that a project builds itself.
 *
 * A monitor is a lock made of a mutex, a condition and a variable, its gate. A taker waits while the gate is
 * set, and then sets it. One that waits likewise and then counts itself in another variable shares the lock.
 */
#pragma once

#include "rules/engine/program/codebase.h"

typedef enum { MONITOR_TAKE, MONITOR_TRY, MONITOR_RELEASE, MONITOR_START } MonitorStepKind;

/* A store that takes or releases a monitor. */
typedef struct {
    const Op *op;
    Sym *gate; /* a global, or a field of the object that is stored in */
    MonitorStepKind kind;
    bool is_shared;
    bool is_semaphore; /* its gate is closed at zero, and MONITOR_START sets its count */
} MonitorStep;

/* Fills in Function.monitor_steps, Sym.is_spun_on, and how semaphores start. Needs the callees. */
void home_made_find(Codebase *codebase);

/* NULL if the op is none. */
const MonitorStep *monitor_step(const Function *function, const Op *op);

/* Whether the site adds to an atomic once, and keeps the result for a loop that follows. */
bool draws_ticket(const Function *function, guint site);

bool changes_spin_word(const Function *function, guint site); /* atomically */

/* monitors.c */
void monitors_find(Codebase *codebase);

/* supposing.c: the ways through a body while a variable or field has one value, whatever the object. */
typedef struct {
    bool reaches_op;
    bool waits;    /* some way tests the variable, and then comes to a wait that only its change ends */
    bool gives_up; /* some way tests it, and returns */
} Supposed;

Supposed suppose(Codebase *codebase, Function *function, const Op *op, const Sym *variable, gint64 value);

/* Whether the site waits on a condition, itself or through small wrappers. */
bool site_waits(const Function *function, guint site);

/* What a frame of the C and C++ runtimes says about its thread. */
#pragma once

#include "db/hang/backtrace.h"
#include "rules/models/models.h"

typedef enum {
    /* These run the code below them. */
    SIGN_MAIN = 1 << 0,
    SIGN_THREAD = 1 << 1,
    SIGN_EXIT = 1 << 2,
    SIGN_FINALISERS = 1 << 3, /* of a library or of a thread */
    SIGN_INITIALISERS = 1 << 4,
    SIGN_SIGNAL = 1 << 5,
    SIGN_DEBUGGER = 1 << 6,
    SIGN_LOADER = 1 << 7, /* and it holds, or waits for, the loader's lock */
    SIGN_TERMINATE = 1 << 8,
    /* These wait. */
    SIGN_LOCK = 1 << 9,
    SIGN_JOIN = 1 << 10,
    SIGN_CONDITION = 1 << 11,
    SIGN_FUTEX = 1 << 12, /* for any of those */
    SIGN_PAUSE = 1 << 13, /* or it is another part of a loop that spins */
    /* These tell an exception that nothing catches from one that the unwinder has found a frame for. */
    SIGN_THROW = 1 << 14,
    SIGN_CATCH = 1 << 15,
    SIGN_ABORT = 1 << 16,
    SIGN_RETAKE = 1 << 17,  /* a wait on a condition that is over, but for its mutex */
    SIGN_DESTROY = 1 << 18, /* the end of a condition, which waits for its waiters */
    SIGN_ONCE = 1 << 19,    /* a lock that may also be running its routine */
} Sign;

enum { SIGNS_OF_WAITING = SIGN_LOCK | SIGN_JOIN | SIGN_CONDITION | SIGN_FUTEX };

/* The name by which a program calls a function of the C library: "read" for "__GI___libc_read". It points
 * into `name`. */
const char *public_name(const char *name);

/* The Signs of a function with this plain name. */
guint signs_of_name(Models *models, const char *name);

/* The Signs of a call that the row speaks for. `model` may be NULL. */
guint signs_of_model(const Model *model);

/* Whether its library or its file is the C library's, the C++ library's or the loader's. */
bool frame_is_of_runtime(const StackFrame *frame);

/* Whether the languages keep the plain name for those, or for the compiler. */
bool name_is_reserved(const char *name);

/* The stacks of a process, as a debugger printed them. Each struct owns its strings, which are UTF-8. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    STACK_FRAME_CALL,
    STACK_FRAME_SIGNAL,  /* <signal handler called> */
    STACK_FRAME_DEBUGGER /* <function called from gdb> */
} StackFrameKind;

/* A string that the text does not give is NULL, and such a number is 0. */
typedef struct {
    StackFrameKind kind;
    guint number;
    guint64 address;
    char *function; /* as printed, without gdb's list of arguments */
    char *object;   /* the first static that an argument points into: "pool" for <pool+8> */
    char *file;     /* a path on the machine that built the program */
    guint line;
    char *module; /* the program or library */
} StackFrame;

typedef struct {
    char *id;          /* the debugger's number for it, or else the system's; NULL if it has no heading */
    char *name;        /* or NULL */
    guint64 system_id; /* LWP or TID, or 0 */
    GPtrArray *frames; /* StackFrame *, innermost first */
} StackThread;

typedef struct {
    GPtrArray *threads; /* StackThread *, in the order of the text; each has a frame */
} Backtrace;

void stack_frame_free(StackFrame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StackFrame, stack_frame_free)

StackThread *stack_thread_new(void);
void stack_thread_free(StackThread *thread);

Backtrace *backtrace_new(void);
void backtrace_free(Backtrace *backtrace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Backtrace, backtrace_free)

/* The gdb process, and the end of all that it starts. */
#pragma once

#include <glib.h>
#include <signal.h>
#include <stdbool.h>

typedef struct {
    GPid pid;
    int channel;    /* a socket: gdb's input, output and errors */
    int interrupt;  /* can be read once a signal asks this process to end; the signal waits for launch_end */
    sigset_t usual; /* the signal mask before */
} Launch;

/* Starts gdb, ready to run `command` with this process's standard input, unless that is a terminal, and with
 * its output on standard error. gdb dies with this process, and the kernel kills what gdb traces. */
bool launch_start(Launch *launch, const char *const *command, GError **error);

/* Kills gdb, and returns when the `traced` processes (a set of ids) have gone too. */
void launch_end(Launch *launch, GHashTable *traced);

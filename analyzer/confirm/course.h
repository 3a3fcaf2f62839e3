/* Follows the threads of one run along the story, and injects the fault. */
#pragma once

#include "analyzer/confirm/run.h"
#include "analyzer/confirm/trail/trail.h"

typedef struct Course Course;

/* It writes what it does and learns to `sighting`. The arguments must outlive it. */
Course *course_new(Injection injection, Gdb *gdb, Stacks *stacks, Trail *trail, Sighting *sighting);
void course_free(Course *course);

/* Takes a stop of a thread, and returns the command that resumes it. `has_stepped` if it stopped because a
 * step has ended. */
const char *course_stop(Course *course, guint thread, guint64 address, bool has_stepped);

/* The finding's exception was thrown on this thread. */
void course_note_fault(Course *course, guint thread);

/* The thread that has got furthest, or 0. */
guint course_thread(const Course *course);

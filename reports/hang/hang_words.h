/* Sentences about a hang. None is printable yet, and the caller frees each. */
#pragma once

#include "db/hang/hang.h"

/* "thread 2 "worker"", "threads 2, 3 and 4", or "the thread" for a stack with no heading. */
char *hang_thread_name(const HangThread *thread);

/* What it does, after that name: "waits for 'mutex', which thread 1 holds in frame #4, grow". */
char *hang_thread_doing(const HangThread *thread);

/* "waits for 'mutex'", or NULL if it does not wait. */
char *hang_wait_text(const HangWait *wait, bool is_plural);

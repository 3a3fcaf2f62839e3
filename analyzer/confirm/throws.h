/* Follows exceptions from their throw to a catch or to std::terminate. By then the stack may be unwound, so
 * only the throw tells whose exception it is. */
#pragma once

#include "analyzer/confirm/trail/marks.h"

typedef struct Throws Throws;

typedef enum { THROWS_NOTHING, THROWS_THROWN, THROWS_TERMINATED } ThrowNews;

/* `marks` must outlive it. */
Throws *throws_new(Marks *marks);
void throws_free(Throws *throws);

/* Throws are not followed until they matter, since each takes time. */
void throws_follow(Throws *throws, bool is_on);

/* Whether a stop at this address is one for throws_note. */
bool throws_stop_at(const Throws *throws, guint64 address);

/* `is_predicted` says whether a throw with this stack is the finding's. Returns what has happened to such an
 * exception. */
ThrowNews throws_note(Throws *throws, guint thread, guint64 address, GPtrArray *stack, bool is_predicted);

/* The stack at the throw of the exception that terminated. It belongs to `throws`. */
GPtrArray *throws_fatal_stack(const Throws *throws);

/* The threads that have one stack, and who waits for whom. */
#pragma once

#include "rules/hang/reading.h"

typedef struct Strand Strand;

/* How sure it is that a held lock is the awaited one. */
typedef enum { SAME_SURELY, SAME_BY_TYPE, SAME_IF_ALIASED, SAME_NOT } Sameness;

/* A reading of one of a strand's pieces. */
typedef struct {
    Strand *strand;
    guint piece;
    const Reading *reading; /* may be NULL */
} Stance;

/* One way to account for a wait. */
typedef struct {
    const Reading *reading; /* of the last piece, or NULL */
    Stance other;           /* that holds the lock, or is joined; has no strand if none is known */
    const Held *held;       /* in that reading; NULL for a join, and for the loader's lock */
    bool is_own;            /* the very same thread holds it */
    Sameness sameness;
    guint cost;
} Account;

struct Strand {
    GPtrArray *alike; /* const StackThread * */
    Span stack;
    GPtrArray *pieces;      /* Piece *: at least one */
    GArray *accounts;       /* Account: at least one, the likeliest first */
    const Account *account; /* the one that is told */
    const Reading **cited;  /* for each piece: the reading that some account rests on, or NULL */
};

/* strands.c. Strand *, with their pieces. The caller frees the array. */
GPtrArray *strands_of(Engine *engine, const Backtrace *backtrace);

const Piece *strand_piece(const Strand *strand, guint index);
const Piece *strand_last_piece(const Strand *strand);

/* The cited reading of a piece, or else its likeliest, or NULL. */
const Reading *strand_reading(const Strand *strand, guint piece);

/* The Signs of the frames that lead to the pieces from `first` on. */
guint strand_signs_from(const Strand *strand, guint first);

WaitKind strand_wait_kind(const Strand *strand);

/* accounts.c. Gives each strand its accounts, and the first of them to tell. */
void accounts_find(Engine *engine, const GPtrArray *strands);

/* Whether each of the piece's readings has such a hold. */
bool piece_surely_holds(const Piece *piece, const Held *held);

/* Cites the readings of the accounts that are told. */
void accounts_cite(const GPtrArray *strands);

/* Whether the waits that are told lead from `from` to `to`. */
bool strand_waits_for(const Strand *from, const Strand *to, guint strand_count);

/* Which thread holds the lock that another waits for, and which one a join is for. */
#include "rules/engine/query/lock_identity.h"
#include "rules/hang/stack/signs.h"
#include "rules/hang/strands.h"

/* What counts against an account, beside each frame that is missing. */
enum { UNSURE_LOCK = 4, UNSURE_HOLD = 3, BUSY_HOLDER = 2, NO_HOLDER = 1000 };

/* Of those with a holder, for one thread. docs/limits.md states this. */
enum { MAX_ACCOUNTS = 256 };

/* A lock that some reading holds. */
typedef struct {
    Stance stance;
    const Held *held;
    bool is_sure; /* each reading of the piece does */
} Possession;

/* What a lambda captures by reference has the name of its local, and is declared nowhere. */
static const char *captured_name(const Term *lock)
{
    const Sym *sym = term_is_content(lock) ? lock_sym(lock) : NULL;
    return sym && sym->symbol.kind == SYMBOL_FIELD && !sym->symbol.file ? sym_short_name(sym) : NULL;
}

/* The terms of two replays have nothing in common but the statics. */
static Sameness sameness_of(const Term *held, const Term *awaited, bool in_one_replay)
{
    if (held == awaited && (in_one_replay || held->is_closed))
        return SAME_SURELY;
    if (!lock_sym(held) || !lock_sym(awaited))
        return SAME_NOT;
    bool are_rooted = term_object(held)->kind == TERM_GLOBAL || lock_address(held);
    if (are_rooted && lock_match(held, awaited) == MATCH_EXACT)
        return SAME_SURELY;
    bool are_captured = captured_name(held) && g_strcmp0(captured_name(held), captured_name(awaited)) == 0;
    if (!are_captured && !lock_may_match(held, awaited) && !(held->shape == awaited->shape && !in_one_replay))
        return SAME_NOT;
    return in_one_replay ? SAME_IF_ALIASED : SAME_BY_TYPE;
}

/* With `is_plain` there is no doubt that it waits for its own lock, which shows that this one is not among
 * those that are made recursive. */
static bool keeps_out(Engine *engine, const Hold *hold, const Reading *waiting, bool is_own, bool is_plain)
{
    if ((hold->mode & HOLD_CHILD) || (hold->mode & waiting->awaited.mode & HOLD_SHARED))
        return false;
    const Awaited *awaited = &waiting->awaited;
    Effect take = {.mode = (guint8)awaited->mode, .subject = awaited->subject, .path = awaited->path};
    if (!is_own || (is_plain && !((hold->mode | take.mode) & HOLD_RECURSIVE)))
        return true;
    return take.path && lock_blocks(engine, &(Effect){.path = hold->taken, .held = *hold}, &take);
}

static void add_account(Engine *engine, Strand *strand, const Reading *waiting, const Possession *possession,
                        bool is_own)
{
    const Reading *holding = possession->stance.reading;
    Sameness sameness =
        sameness_of(possession->held->hold.lock, waiting->awaited.subject, is_own && holding == waiting);
    bool is_plain =
        sameness == SAME_SURELY && possession->is_sure && strand_last_piece(strand)->readings->len == 1;
    if (sameness == SAME_NOT || !keeps_out(engine, &possession->held->hold, waiting, is_own, is_plain))
        return;
    Goal goal = strand_last_piece(possession->stance.strand)->section.goal;
    guint cost = sameness * UNSURE_LOCK + waiting->missing + (possession->is_sure ? 0 : UNSURE_HOLD);
    cost += (is_own && holding == waiting ? 0 : holding->missing) + !is_own;
    cost += is_own || goal == GOAL_LOCK || goal == GOAL_JOIN || goal == GOAL_LOADER ? 0 : BUSY_HOLDER;
    Account account = {waiting, possession->stance, possession->held, is_own, sameness, cost};
    g_array_append_val(strand->accounts, account);
}

static bool is_like(const Held *a, const Held *b)
{
    return a->hold.taken->op == b->hold.taken->op && a->hold.lock->shape == b->hold.lock->shape;
}

/* The number of the first reading that has such a hold, or that lacks it. */
static guint first_reading(const Piece *piece, const Held *held, bool has_it)
{
    guint number = 0;
    for (; number < piece->readings->len; number++) {
        const Reading *reading = piece->readings->pdata[number];
        bool is_there = false;
        for (guint i = 0; i < reading->hold_count; i++)
            is_there |= is_like(&reading->holds[i], held);
        if (is_there == has_it)
            break;
    }
    return number;
}

bool piece_surely_holds(const Piece *piece, const Held *held)
{
    return first_reading(piece, held, false) == piece->readings->len;
}

static void add_possessions(GArray *possessions, Strand *strand, guint number)
{
    const Piece *piece = strand_piece(strand, number);
    for (guint i = 0; i < piece->readings->len; i++) {
        const Reading *reading = piece->readings->pdata[i];
        for (const Held *held = reading->holds; held < reading->holds + reading->hold_count; held++)
            if (first_reading(piece, held, true) == i)
                g_array_append_vals(
                    possessions,
                    &(Possession){{strand, number, reading}, held, piece_surely_holds(piece, held)}, 1);
    }
}

static void account_for_lock(Engine *engine, Strand *strand, const Reading *waiting,
                             const GArray *possessions)
{
    guint last = strand->pieces->len - 1;
    for (guint i = 0; i < waiting->hold_count; i++)
        add_account(engine, strand, waiting, &(Possession){{strand, last, waiting}, &waiting->holds[i], true},
                    true);
    for (guint i = 0; i < possessions->len; i++) {
        const Possession *possession = &g_array_index(possessions, Possession, i);
        bool is_alike = possession->stance.strand == strand;
        if (is_alike && possession->stance.piece != last)
            add_account(engine, strand, waiting, possession, true);
        else if (!is_alike || strand->alike->len > 1)
            add_account(engine, strand, waiting, possession, false);
    }
}

static void account_for_loader(Strand *strand, const Reading *waiting, const GPtrArray *strands)
{
    for (guint i = 0; i < strands->len; i++) {
        Strand *other = strands->pdata[i];
        for (guint k = 0; other != strand && k < other->pieces->len; k++)
            if (span_signs(strand_piece(other, k)->section.above) & SIGN_LOADER)
                g_array_append_vals(strand->accounts, &(Account){waiting, .other = {other, k, NULL}}, 1);
    }
}

static bool starts_in(const Strand *strand, const Function *routine)
{
    const Reading *reading = strand_reading(strand, 0);
    return reading && function_can_be(routine, reading->hops[0].function);
}

static void account_for_join(Strand *strand, const Reading *waiting, const GPtrArray *strands)
{
    for (guint i = 0; i < strands->len; i++) {
        Strand *other = strands->pdata[i];
        Goal goal = strand_last_piece(other)->section.goal;
        guint cost = waiting->missing + (goal == GOAL_LOCK || goal == GOAL_LOADER ? 0 : BUSY_HOLDER);
        if (other != strand && starts_in(other, waiting->awaited.routine))
            g_array_append_vals(strand->accounts, &(Account){waiting, .other.strand = other, .cost = cost},
                                1);
    }
}

static int compare_accounts(gconstpointer left, gconstpointer right)
{
    const Account *a = left;
    const Account *b = right;
    return (a->cost > b->cost) - (a->cost < b->cost);
}

/* That a thread is in the loop of a lock that nobody holds is no sign that it waits. */
static const Reading *plainest_reading(const Piece *piece)
{
    for (guint i = 0; i < piece->readings->len; i++) {
        const Reading *reading = piece->readings->pdata[i];
        if (!reading->awaited.is_spinning || (!reading->missing && piece->section.goal != GOAL_CONDITION))
            return reading;
    }
    return NULL;
}

static void account_for(Engine *engine, Strand *strand, const GPtrArray *strands, const GArray *possessions)
{
    const Piece *piece = strand_last_piece(strand);
    for (guint i = 0; i < piece->readings->len; i++) {
        const Reading *reading = piece->readings->pdata[i];
        if (reading->awaited.kind == WAIT_LOCK)
            account_for_lock(engine, strand, reading, possessions);
        else if (reading->awaited.routine)
            account_for_join(strand, reading, strands);
    }
    if (piece->section.goal == GOAL_LOADER)
        account_for_loader(strand, plainest_reading(piece), strands);
    g_array_append_vals(strand->accounts, &(Account){plainest_reading(piece), .cost = NO_HOLDER}, 1);
    g_array_sort(strand->accounts, compare_accounts);
    if (strand->accounts->len > MAX_ACCOUNTS + 1) {
        g_autoptr(GArray) all = g_steal_pointer(&strand->accounts);
        strand->accounts =
            g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Account)), all->data, MAX_ACCOUNTS);
        g_array_append_val(strand->accounts, g_array_index(all, Account, all->len - 1));
        ((Piece *)piece)->is_cut_short = true;
    }
    strand->account = &g_array_index(strand->accounts, Account, 0);
}

void accounts_find(Engine *engine, const GPtrArray *strands)
{
    g_autoptr(GArray) possessions = g_array_new(FALSE, FALSE, sizeof(Possession));
    for (guint i = 0; i < strands->len; i++)
        for (guint k = 0; k < ((Strand *)strands->pdata[i])->pieces->len; k++)
            add_possessions(possessions, strands->pdata[i], k);
    for (guint i = 0; i < strands->len; i++)
        account_for(engine, strands->pdata[i], strands, possessions);
}

static void cite(Stance stance)
{
    if (stance.strand && !stance.strand->cited[stance.piece])
        stance.strand->cited[stance.piece] = stance.reading;
}

/* The last account, which has no holder, does for any reading. */
static const Account *account_with(const Strand *strand, const Reading *reading)
{
    Account *account = &g_array_index(strand->accounts, Account, 0);
    while (account->reading != reading && account->cost != NO_HOLDER)
        account++;
    account->reading = reading;
    return account;
}

/* What a lock's waiter says of its own stack counts most, then what it says of the holder's. */
void accounts_cite(const GPtrArray *strands)
{
    for (guint i = 0; i < strands->len; i++) {
        Strand *strand = strands->pdata[i];
        if (strand->account->held)
            cite((Stance){strand, strand->pieces->len - 1, strand->account->reading});
    }
    for (guint i = 0; i < strands->len; i++)
        cite(((Strand *)strands->pdata[i])->account->other);
    for (guint i = 0; i < strands->len; i++) {
        Strand *strand = strands->pdata[i];
        const Reading *cited = strand->cited[strand->pieces->len - 1];
        if (cited && strand->account->reading != cited)
            strand->account = account_with(strand, cited);
        else if (strand->account->other.strand)
            cite((Stance){strand, strand->pieces->len - 1, strand->account->reading});
    }
}

bool strand_waits_for(const Strand *from, const Strand *to, guint strand_count)
{
    for (guint i = 0; from && i < strand_count; i++) {
        from = from->account->other.strand;
        if (from == to)
            return true;
    }
    return false;
}

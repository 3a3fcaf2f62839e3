/* Keeps the number of names for one lock small. Linked objects give a lock a name for each route to it, and
 * those multiply from caller to caller. */
#include "rules/engine/interpret/run.h"

enum {
    NEAR_POINTERS = 2, /* on the way from a parameter to a lock; one more from a global */
    MAX_NAMES = 6,     /* for the locks in one field: so many near paths, and so many shortened */
    MAX_FAR_NAMES = 2, /* and so many longer ones */
    MAX_GLOBAL_NAMES = 24,
    MAX_INDEX_DEPTH = 3,
};

static guint count_pointers(const Term *lock)
{
    guint pointers = 0;
    for (const Term *at = lock; at; at = at->left)
        pointers += term_is_content(at);
    return pointers;
}

/* The same path, with any element in place of one whose index no caller can tell, or is deeper than `depth`.
 */
static const Term *blur_indices(Run *run, const Term *path, guint depth)
{
    if (!path->left || path->kind == TERM_BINARY)
        return path;
    const Term *left = blur_indices(run, path->left, depth);
    const Term *index = path->right;
    if (index && index->kind != TERM_CONSTANT && (!term_is_entry(index) || index->depth >= depth))
        index = term_fresh(run->terms, NO_SITE, 0, 0);
    if (left == path->left && index == path->right)
        return path;
    return path->kind == TERM_ELEMENT ? term_element(run->terms, left, index)
           : path->kind == TERM_FIELD ? term_field(run->terms, left, path->sym)
                                      : term_content(run->terms, path->kind, left);
}

/* The path from its last pointer on, in an object that could be any. */
static const Term *shortened(Run *run, const Term *lock, guint serial)
{
    const Term *object = term_object(lock);
    const Term *holder = object->left ? term_object(object->left) : object;
    bool is_changed_local = object->kind == TERM_CURRENT && holder->kind == TERM_LOCAL;
    bool is_short =
        holder->kind == TERM_GLOBAL || holder->kind == TERM_LOCAL || (object->flags & TERM_IS_NEW);
    if (is_short && !is_changed_local)
        return lock;
    const Term *any = term_fresh(run->terms, NO_SITE, serial, 0);
    bool is_behind_field = object->kind != TERM_BINARY && object->left && object->left->kind == TERM_FIELD;
    if (is_behind_field && !is_short)
        any = term_content(run->terms, TERM_INITIAL, term_field(run->terms, any, object->left->sym));
    return term_rebase(run->terms, lock, object, any);
}

/* Whether both are the same part of their objects. */
static bool same_part(const Term *a, const Term *b)
{
    for (; term_is_part(a) && term_is_part(b); a = a->left, b = b->left)
        if (a->sym != b->sym)
            return false;
    return !term_is_part(a) && !term_is_part(b);
}

static bool is_far(const Term *lock)
{
    return count_pointers(lock) > NEAR_POINTERS + !(lock->flags & TERM_HAS_PARAMETER);
}

/* A path round linked objects grows with each turn of a recursion. */
static bool repeats_field(const Term *lock)
{
    for (const Term *at = lock; at; at = at->left)
        for (const Term *outer = at->left; outer && at->kind == TERM_FIELD; outer = outer->left)
            if (outer->sym == at->sym)
                return true;
    return false;
}

static guint name_limit(const Term *lock, bool is_short)
{
    if (is_far(lock))
        return repeats_field(lock) ? 0 : MAX_FAR_NAMES;
    return is_short ? MAX_GLOBAL_NAMES : MAX_NAMES;
}

static bool admits(Run *run, const Term *lock, guint limit)
{
    guint names = 0;
    for (guint i = 0; i < run->lock_names->len; i++) {
        const Term *known = run->lock_names->pdata[i];
        if (known == lock)
            return true;
        names += term_is_entry(known) == term_is_entry(lock) && same_part(known, lock) &&
                 is_far(known) == is_far(lock);
    }
    if (names < limit)
        g_ptr_array_add(run->lock_names, (void *)lock);
    return names < limit;
}

const Term *lock_for_callers(Run *run, const Term *lock)
{
    lock = blur_indices(run, lock, MAX_INDEX_DEPTH + 1);
    if (!count_pointers(lock) || !term_sym(lock))
        return lock;
    const Term *shorter = shortened(run, lock, 0);
    if (term_is_entry(lock) && admits(run, lock, name_limit(lock, shorter == lock)))
        return lock;
    if (term_is_entry(lock))
        run_note_loss(run, LOSS_LOCK_NAME);
    if (shorter != lock && admits(run, shorter, MAX_NAMES))
        return shorter;
    lock = blur_indices(run, lock, 0);
    return term_rebase(run->terms, lock, term_object(lock), term_fresh(run->terms, NO_SITE, 0, 0));
}

void order_shorten(Run *run, Effect *order)
{
    const Term *held = order->held.lock;
    bool share_object = term_object(held) == term_object(order->subject);
    if (!term_is_entry(order->subject) && term_sym(order->subject))
        order->subject = shortened(run, order->subject, 0);
    if (term_is_entry(held) || !term_sym(held))
        return;
    order->held.lock = shortened(run, held, 0);
    if (!share_object || order->held.lock == order->subject)
        order->held.lock = shortened(run, held, 1);
}

static bool is_open(const Term *lock)
{
    return (lock->flags & TERM_HAS_PARAMETER) && term_is_entry(lock) &&
           (!term_sym(lock) || !count_pointers(lock));
}

/* Whether some caller could show that they are one lock. */
static bool may_coincide(const Term *held, const Term *taken)
{
    if (!term_is_entry(held) || !term_is_entry(taken) || !((held->flags | taken->flags) & TERM_HAS_PARAMETER))
        return false;
    return term_sym(held) == term_sym(taken) || (is_open(held) && !term_sym(held)) ||
           (is_open(taken) && !term_sym(taken));
}

bool order_needs_caller(const Effect *order)
{
    const Term *held = order->held.lock;
    const Term *taken = order->subject;
    if (!term_is_entry(held) || !term_is_entry(taken))
        return (is_open(held) && !term_sym(held)) || (is_open(taken) && !term_sym(taken));
    return is_open(held) || is_open(taken) || may_coincide(held, taken);
}

static bool passes_pointer_call(const Trace *path)
{
    for (; path; path = path->next)
        if (path->op && path->op->kind == OP_CALL &&
            path->function->body.values[path->op->value].kind != VALUE_FUNCTION)
            return true;
    return false;
}

/* A callback gets its object from where it was registered, which no run follows. */
static bool may_be_called_back(const Effect *hazard)
{
    const Term *held = hazard->held.lock;
    return held->kind == TERM_FIELD && held->sym == hazard->subject->sym &&
           hazard->subject->left->kind == TERM_FRESH &&
           !((hazard->held.mode | hazard->mode) & HOLD_RECURSIVE) && passes_pointer_call(hazard->path);
}

bool take_under_lock_matters(Run *run, const Effect *hazard)
{
    if (hazard->held.lock == hazard->subject || may_coincide(hazard->held.lock, hazard->subject))
        return true;
    if (may_be_called_back(hazard))
        run_note_loss(run, LOSS_CALLBACK_OBJECT);
    bool is_guess = hazard->path->evidence & EVIDENCE_GUESSED_TARGET;
    if (run->solver->options.tracks_orders && is_guess)
        run_note_loss(run, LOSS_GUESSED_ORDER);
    return run->solver->options.tracks_orders && !is_guess;
}

#include "rules/engine/query/lock_identity.h"

#include "rules/engine/program/link.h"
#include "rules/engine/program/named.h"
#include "rules/engine/program/status.h"
#include "rules/engine/query/creation.h"
#include "rules/engine/query/usage.h"

#include <string.h>

enum { MAX_OWNERS = 3 };

static bool is_slot(const Term *address)
{
    return address->kind == TERM_FIELD && strcmp(address->sym->symbol.name, THREAD_SLOT) == 0;
}

Sym *lock_sym(const Term *lock)
{
    while (lock->kind == TERM_ELEMENT || term_is_content(lock))
        lock = lock->left;
    if (is_slot(lock))
        return NULL;
    return lock->sym && lock->sym->only_target ? lock->sym->only_target : lock->sym;
}

/* The variable that an object is, by name or through a pointer that is never given another; else NULL. */
static const Sym *variable_of(const Term *object)
{
    if (term_is_content(object))
        return object->left->sym ? object->left->sym->only_target : NULL;
    return object->kind == TERM_GLOBAL ? object->sym : NULL;
}

/* The variable or field that an object is, or whose pointer owns it; NULL if that is not known. */
static const Sym *owner_of(const Term *object)
{
    if (!term_is_content(object))
        return term_sym(object);
    const Sym *pointer = object->left->sym;
    return pointer && pointer->type && !pointer->is_alias ? pointer : NULL;
}

guint64 lock_address(const Term *lock)
{
    guint64 hash = 1;
    for (; term_is_part(lock); lock = lock->left) {
        if (lock->right && lock->right->kind != TERM_CONSTANT)
            return 0;
        hash = hash_mix(hash_mix(hash, GPOINTER_TO_SIZE(lock->sym)), GPOINTER_TO_SIZE(lock->right));
    }
    if (!owner_of(lock) || (term_is_content(lock) && (variable_of(lock) || lock->left->kind != TERM_GLOBAL)))
        return 0;
    return hash_mix(hash, GPOINTER_TO_SIZE(owner_of(lock)));
}

static Match match(const Term *a, const Term *b, bool is_lenient);

static bool are_read_from_like_pointers(const Term *a, const Term *b)
{
    return term_is_content(a) && term_is_content(b) && term_sym(a->left) &&
           term_sym(a->left) == term_sym(b->left);
}

/* What has an owner is no local, and it is new memory only if that owner is a pointer. */
static bool cannot_be(const Term *object, const Term *owned)
{
    bool is_new = (object->flags & TERM_IS_NEW) && !term_is_content(owned);
    return owner_of(owned) && (object->kind == TERM_LOCAL || is_new);
}

/* For objects of which at least one has no known owner. */
static Match match_by_type(const Term *a, const Term *b, const Sym *field, bool is_lenient)
{
    if (!field || cannot_be(a, b) || cannot_be(b, a))
        return MATCH_NONE;
    bool are_many = field->owner && field->owner->owner_count > MAX_OWNERS;
    return is_lenient || !are_many ? MATCH_BY_TYPE : MATCH_NONE;
}

/* `a` and `b` are objects of one class, which holds the lock in `field`. */
static Match match_objects(const Term *a, const Term *b, const Sym *field, bool is_lenient)
{
    if (variable_of(a) && variable_of(b))
        return variable_of(a) == variable_of(b) ? MATCH_EXACT : MATCH_NONE;
    if (are_read_from_like_pointers(a, b)) {
        Match pointers = match(a->left, b->left, true);
        if (pointers != MATCH_NONE || owner_of(a))
            return pointers;
    }
    if (owner_of(a) && owner_of(b))
        return a == b ? MATCH_EXACT : MATCH_NONE;
    return match_by_type(a, b, field, is_lenient);
}

static Match match(const Term *a, const Term *b, bool is_lenient)
{
    const Sym *field = NULL;
    Match best = MATCH_EXACT;
    for (; term_is_part(a) && a->kind == b->kind; a = a->left, b = b->left) {
        bool are_fixed = a->right && a->right->kind == TERM_CONSTANT && b->right->kind == TERM_CONSTANT;
        if (a->sym != b->sym || (are_fixed && a->right != b->right))
            return MATCH_NONE;
        best = a->right && !are_fixed ? MATCH_BY_TYPE : best;
        field = a->sym ? a->sym : field;
    }
    Match objects = match_objects(a, b, field, is_lenient);
    return MIN(best, objects);
}

Match lock_match(const Term *a, const Term *b)
{
    return match(a, b, false);
}

bool lock_may_match(const Term *a, const Term *b)
{
    return match(a, b, true);
}

guint64 lock_digest(const Term *lock)
{
    guint64 hash = 0;
    for (; lock; lock = lock->left) {
        const Sym *sym = lock->sym;
        if (!sym)
            continue;
        hash = hash_mix(hash, sym->only_target ? sym->only_target->symbol.key : 0);
        hash = hash_mix(hash, sym->is_alias * 2U + (sym->owner && sym->owner->owner_count > MAX_OWNERS));
    }
    return hash;
}

Evidence lock_match_evidence(const Term *a, const Term *b)
{
    Match strict = lock_match(a, b);
    return strict == MATCH_EXACT ? 0 : EVIDENCE_BY_TYPE | (strict ? 0 : EVIDENCE_MANY_OWNERS);
}

static ProgramSet programs_that_mark(const Engine *engine, const Term *lock, bool through_attributes)
{
    ProgramSet programs = PROGRAMS_NONE;
    FOR_EACH_LIKE (const Effect, mark, engine->recursive, 0, lock) {
        if (!match(mark->subject, lock, true) || (mark->attributes && !through_attributes) ||
            lock_is_made_without(lock, mark))
            continue;
        ProgramSet more = programs_meet(engine->codebase, mark->path->programs,
                                        mark->context ? mark->context->programs : PROGRAMS_ALL);
        if (mark->attributes)
            more = programs_meet(engine->codebase, more, programs_that_mark(engine, mark->attributes, false));
        programs = programs_join(engine->codebase, programs, more);
    }
    return programs;
}

static ProgramSet marking_programs(Engine *engine, const Term *lock)
{
    gpointer known;
    if (g_hash_table_lookup_extended(engine->marking, lock, NULL, &known))
        return GPOINTER_TO_UINT(known);
    ProgramSet programs = programs_that_mark(engine, lock, true);
    g_hash_table_insert(engine->marking, (void *)lock, GUINT_TO_POINTER(programs));
    return programs;
}

/* Whether each of `programs` that can run `user` marks the lock. A library may leave that to its program. */
static bool is_marked(Engine *engine, const Term *lock, ProgramSet programs, const Function *user)
{
    ProgramSet marking = marking_programs(engine, lock);
    if (marking == PROGRAMS_NONE || programs == PROGRAMS_ALL)
        return marking != PROGRAMS_NONE;
    ProgramSet others = programs_without(engine->codebase, programs, marking);
    return others == PROGRAMS_NONE || !programs_use(engine, others, user);
}

bool hold_is_recursive(Engine *engine, const Effect *hazard)
{
    const Hold *held = &hazard->held;
    return (held->mode & (HOLD_RECURSIVE | HOLD_COUNTED)) ||
           is_marked(engine, held->lock, engine_programs_of(engine, hazard), held->taken->function);
}

bool take_is_recursive(Engine *engine, const Effect *take)
{
    return (take->mode & (HOLD_RECURSIVE | HOLD_COUNTED)) ||
           is_marked(engine, take->subject, take->path->programs, take->path->function);
}

static bool is_marked_for_both(Engine *engine, const Term *lock, const Effect *hazard, const Effect *take)
{
    ProgramSet programs =
        programs_meet(engine->codebase, engine_programs_of(engine, hazard), take->path->programs);
    return is_marked(engine, lock, programs, hazard->held.taken->function);
}

bool lock_blocks(Engine *engine, const Effect *hazard, const Effect *take)
{
    const Hold *held = &hazard->held;
    return !(held->mode & take->mode & (HOLD_SHARED | HOLD_COUNTED)) &&
           !((held->mode | take->mode) & HOLD_RECURSIVE) &&
           !is_marked_for_both(engine, held->lock, hazard, take);
}

static bool never_returns(Function *callee, void *engine)
{
    return function_is_project(callee) && (callee->traits & TRAIT_ENDS) &&
           !engine_summary(engine, callee, TRAIT_ENDS)->outcome_count;
}

/* From the lock's own call outwards, as far as the first function that knows the status or dies of it. */
static StatusFate fate_on_path(Engine *engine, const Trace *step, gint64 status)
{
    StatusFate inner =
        step->next ? fate_on_path(engine, step->next, status) : (StatusFate){.can_return = true};
    if (inner.is_singled_out || !inner.can_return)
        return inner;
    return status_fate(step->function, step->op, status, never_returns, engine);
}

static bool checks_errors(Engine *engine, const Effect *hazard, const Effect *take)
{
    Sym *field = named_made_up(engine->codebase, ERROR_CHECKING);
    return is_marked_for_both(engine, term_field(engine->solver->terms, hazard->held.lock, field), hazard,
                              take);
}

bool relock_is_handled(Engine *engine, const Effect *hazard, const Effect *take)
{
    const Function *taker = trace_end(take->path)->callee;
    const Action *refusal = taker ? model_action(taker->model, ACTION_REFUSE) : NULL;
    if (!refusal || (hazard->held.mode & HOLD_SHARED) ||
        (refusal->if_checking && !checks_errors(engine, hazard, take)))
        return false;
    if (refusal->always)
        return true;
    StatusFate fate = fate_on_path(engine, take->path, refusal->number);
    return fate.is_singled_out && fate.can_return;
}

bool relock_is_ignored(Engine *engine, const Effect *hazard, const Effect *take)
{
    const Trace *end = trace_end(take->path);
    const Action *refusal = end->callee ? model_action(end->callee->model, ACTION_REFUSE) : NULL;
    return refusal && refusal->if_checking && end->op && !end->op->target &&
           checks_errors(engine, hazard, take);
}

bool hold_is_intended(const Hold *hold)
{
    return !hold->leak || hold->leak->is_handed_over;
}

static void append_index(GString *out, const Term *index)
{
    if (index->kind == TERM_CONSTANT)
        g_string_append_printf(out, "[%" G_GINT64_FORMAT "]", index->number);
    else
        g_string_append(out, "[]");
}

/* Returns whether anything was written: a path with no known root starts at its first field's class. */
static bool append_access_path(GString *out, const Term *term, const Term *root)
{
    if (term == root || is_slot(term))
        return false;
    if (term->kind == TERM_GLOBAL)
        g_string_append(out, term->sym->symbol.name);
    if (!term->left || term->kind == TERM_BINARY)
        return term->kind == TERM_GLOBAL;
    bool has_start = append_access_path(out, term->left, root);
    if (term->kind == TERM_ELEMENT && has_start)
        append_index(out, term->right);
    if (term->kind != TERM_FIELD || !term->sym->symbol.file)
        return has_start;
    const char *access = term_is_content(term->left) ? "->" : ".";
    if (has_start)
        g_string_append_printf(out, "%s%s", access, sym_short_name(term->sym));
    else
        g_string_append(out, term->sym->symbol.name);
    return true;
}

char *lock_name(const Term *lock)
{
    const Term *object = term_object(lock);
    bool is_named =
        !term_is_content(object) || term_object(object->left)->kind == TERM_GLOBAL || object == lock;
    GString *name = g_string_new(NULL);
    if (!append_access_path(name, lock, is_named ? NULL : object) && !append_access_path(name, lock, NULL))
        g_string_append(name, "a lock");
    return g_string_free(name, FALSE);
}

/* A way's table of handles. */
#include "rules/engine/handles/walk.h"

#include "rules/engine/program/named.h"

#define POINTEE "what it points to"

enum { MAX_POINTERS = 3 };

static bool is_pointee(const Term *term)
{
    return term->kind == TERM_FIELD && !term->sym->owner;
}

const Term *handle_pointee(Walk *walk, const Term *pointer)
{
    return term_field(walk->terms, pointer, named_made_up(walk->engine->codebase, POINTEE));
}

const Term *handle_place(const Term *term)
{
    while (term->kind == TERM_ELEMENT || term_is_content(term) || is_pointee(term) ||
           (term->kind == TERM_FIELD && (term->sym->symbol.flags & SYMBOL_SYSTEM)))
        term = term->left;
    return term;
}

bool handle_is_one_of_many(const Term *term)
{
    for (; term; term = term->left)
        if (term->kind == TERM_ELEMENT)
            return true;
    return false;
}

const Term *term_root(const Term *term)
{
    while (term->left)
        term = term->left;
    return term;
}

Handle *way_handle(const Way *way, const Term *term)
{
    const Term *place = way->handle_count ? handle_place(term) : NULL;
    for (guint i = 0; i < way->handle_count; i++)
        if (way->handles[i].place == place)
            return (Handle *)&way->handles[i];
    return NULL;
}

bool way_has_joinable(const Way *way)
{
    for (guint i = 0; i < way->handle_count; i++)
        if (way->handles[i].state == HANDLE_JOINABLE)
            return true;
    return false;
}

static void remove_handle(Way *way, guint index)
{
    way->handles[index] = way->handles[--way->handle_count];
}

/* Only the keeper is worth remembering when it has no thread. */
static bool is_followed(Walk *walk, const Handle *handle)
{
    Sym *keeper = handle->place->sym;
    if (keeper && walk->keepers && handle->state == HANDLE_JOINABLE)
        g_hash_table_add(walk->keepers, keeper);
    if (keeper)
        return keeper == walk->keeper && handle->state != HANDLE_UNKNOWN;
    return handle->state == HANDLE_JOINABLE && handle->place->kind != TERM_CONSTANT;
}

void way_set_handle(Walk *walk, Way *way, Handle handle)
{
    handle.is_many |= handle_is_one_of_many(handle.place);
    handle.place = handle_place(handle.place);
    const Handle *known = way_handle(way, handle.place);
    if (known)
        remove_handle(way, (guint)(known - way->handles));
    state_forget(&way->state, handle.place);
    if (!is_followed(walk, &handle))
        return;
    if (way->handle_count < MAX_HANDLES)
        way->handles[way->handle_count++] = handle;
    else if (handle.start)
        function_note_loss(handle.start->function, LOSS_HANDLES);
}

void way_move_handle(Walk *walk, Way *way, const Term *from, const Term *to)
{
    const Handle *source = way_handle(way, from);
    Handle moved = source ? *source : (Handle){0};
    moved.is_many &= source && handle_is_one_of_many(from) == handle_is_one_of_many(source->place);
    moved.place = to;
    if (source)
        way_set_handle(
            walk, way,
            (Handle){.place = source->place, .state = from == source->place ? HANDLE_EMPTY : HANDLE_IDLE});
    else if (handle_place(from)->sym)
        way_release(walk, way, from);
    way_set_handle(walk, way, moved);
}

static bool is_named_exactly(const Term *place)
{
    TermKind kind = (TermKind)term_object(place)->kind;
    return (kind == TERM_LOCAL || kind == TERM_GLOBAL) && !handle_is_one_of_many(place);
}

/* A pointer that the way has lost track of may lead to any local. */
static bool may_be_same(const Term *term, const Term *place)
{
    const Term *own = handle_place(term);
    if (own->sym && place->sym)
        return own->sym == place->sym && !(is_named_exactly(own) && is_named_exactly(place));
    if (own->kind == TERM_FRESH)
        return !(own->flags & TERM_IS_NEW);
    return !place->sym && term_is_content(term_object(term));
}

void way_release(Walk *walk, Way *way, const Term *term)
{
    Handle *handle = way_handle(way, term);
    if (handle && handle->state == HANDLE_JOINABLE)
        way_set_handle(walk, way, (Handle){.place = handle->place, .state = HANDLE_IDLE});
    for (guint i = way->handle_count; !handle && i-- > 0;)
        if (may_be_same(term, way->handles[i].place))
            remove_handle(way, i);
}

static bool lies_behind(const Term *place, const Term *term)
{
    for (; place; place = place->left)
        if (place == term)
            return true;
    return false;
}

/* An object that callers know is no more exposed for being passed on. */
static bool leads_to(const State *state, const Term *term, const Term *place, bool is_exact, guint pointers)
{
    TermKind root = (TermKind)term_root(place)->kind;
    if (handle_place(term) == place ||
        (!is_exact && (root == TERM_LOCAL || root == TERM_FRESH) && lies_behind(place, term)))
        return true;
    for (guint i = 0;
         pointers < MAX_POINTERS && term_object(term)->kind == TERM_LOCAL && i < state->cell_count; i++)
        if (term_is_within(state->cells[i].address, term) &&
            leads_to(state, state->cells[i].value, place, is_exact, pointers + 1))
            return true;
    return false;
}

bool way_exposes(const Way *way, const Term *term, bool is_exact)
{
    for (guint i = 0; i < way->handle_count; i++)
        if (way->handles[i].state == HANDLE_JOINABLE &&
            leads_to(&way->state, term, way->handles[i].place, is_exact, 0))
            return true;
    return false;
}

void way_lose_exposed(Way *way, const Term *term)
{
    for (guint i = way->handle_count; i-- > 0;)
        if (leads_to(&way->state, term, way->handles[i].place, false, 0))
            remove_handle(way, i);
}

/* leads_to with no bound. `seen` has a flag for each cell. */
static bool ever_leads_to(const State *state, const Term *term, const Term *place, bool *seen)
{
    if (leads_to(state, term, place, false, MAX_POINTERS))
        return true;
    for (guint i = 0; term_object(term)->kind == TERM_LOCAL && i < state->cell_count; i++) {
        if (seen[i] || !term_is_within(state->cells[i].address, term))
            continue;
        seen[i] = true;
        if (ever_leads_to(state, state->cells[i].value, place, seen))
            return true;
    }
    return false;
}

bool way_hides_from(const Way *way, const Callsite *call)
{
    for (guint i = 0; i < way->handle_count; i++) {
        const Handle *handle = &way->handles[i];
        bool seen[MAX_CELLS] = {0};
        bool is_given = false;
        bool is_near = false;
        for (guint k = 0; handle->state == HANDLE_JOINABLE && k < call->count; k++) {
            is_given = is_given || ever_leads_to(&way->state, call->arguments[k], handle->place, seen);
            is_near =
                is_near || (is_given && leads_to(&way->state, call->arguments[k], handle->place, false, 0));
        }
        if (is_given && !is_near)
            return true;
    }
    return false;
}

bool way_has_joinable_behind(const Way *way, const Term *pointer)
{
    for (guint i = 0; i < way->handle_count; i++)
        if (way->handles[i].state == HANDLE_JOINABLE &&
            lies_behind(way->handles[i].place, handle_place(pointer)))
            return true;
    return false;
}

void way_lose_keepers(Way *way)
{
    for (guint i = way->handle_count; i-- > 0;)
        if (way->handles[i].place->sym)
            remove_handle(way, i);
}

void way_lose_from(Way *way, guint32 site)
{
    for (guint i = way->handle_count; i-- > 0;)
        if (term_is_from_site(way->handles[i].place, site))
            remove_handle(way, i);
}

#include "rules/engine/values/term.h"

enum {
    MAX_TERM_DEPTH = 12,
    FIRST_ROOM = 1 << 10,
    SPREADING = TERM_HAS_PARAMETER | TERM_HAS_LOCAL | TERM_HAS_FRESH | TERM_HAS_CURRENT,
};

/* What tells one term from another. */
typedef struct {
    guint8 kind, flags;
    guint32 site;
    gint64 number;
    const Term *left, *right;
    Sym *sym;
    Function *function;
    const Trace *origin;
} Draft;

Terms *terms_new(void)
{
    Terms *terms = g_new0(Terms, 1);
    terms->arena = arena_new();
    terms->terms = key_map_new(FIRST_ROOM);
    terms->passing_arena = arena_new();
    terms->passing = key_map_new(FIRST_ROOM);
    terms->ranges = key_map_new(FIRST_ROOM);
    terms->zero = range_between(terms, 0, 0);
    terms->nonzero = range_compared(terms, OPERATOR_NE, 0);
    return terms;
}

void terms_free(Terms *terms)
{
    key_map_clear(&terms->terms);
    key_map_clear(&terms->ranges);
    key_map_clear(&terms->passing);
    arena_free(terms->passing_arena);
    arena_free(terms->arena);
    g_free(terms);
}

void terms_drop_passing(Terms *terms)
{
    if (!terms->passing.count)
        return;
    key_map_clear(&terms->passing);
    terms->passing = key_map_new(FIRST_ROOM);
    arena_clear(terms->passing_arena);
}

static inline bool is_passing(const Draft *draft)
{
    return (draft->kind == TERM_CURRENT && draft->site) || (draft->left && draft->left->is_passing) ||
           (draft->right && draft->right->is_passing);
}

static void take_in(Term *term, const Term *part)
{
    if (!part)
        return;
    term->depth = MAX(term->depth, part->depth + 1);
    term->hash = hash_mix(term->hash, part->hash);
    term->shape = hash_mix(term->shape, part->shape);
}

static Term measure(const Draft *draft)
{
    Term term = {.kind = draft->kind,
                 .flags = draft->flags,
                 .site = draft->site,
                 .number = draft->number,
                 .left = draft->left,
                 .right = draft->right,
                 .sym = draft->sym,
                 .function = draft->function,
                 .origin = draft->origin};
    guint64 named = term.sym ? term.sym->symbol.key : term.function ? term.function->id : 0;
    term.hash = hash_mix(hash_mix(hash_mix(term.kind, named), (guint64)term.number), term.site);
    term.shape = term.kind == TERM_FRESH ? (guint64)(TERM_FRESH + (term.flags & TERM_IS_NEW)) : term.hash;
    take_in(&term, term.left);
    take_in(&term, term.right);
    return term;
}

static const Term *first_unknown(const Term *term)
{
    if (!(term->flags & (TERM_HAS_FRESH | TERM_HAS_LOCAL)))
        return NULL;
    if (!term->left)
        return term;
    return term->left->unknown || !term->right ? term->left->unknown : term->right->unknown;
}

static const Term *add_term(Terms *terms, const Draft *draft, guint64 key)
{
    Term measured = measure(draft);
    if (measured.depth > MAX_TERM_DEPTH &&
        (measured.kind != TERM_FIELD || measured.depth > 2 * MAX_TERM_DEPTH))
        return term_fresh(terms, NO_SITE, measured.hash, 0);
    measured.is_passing = is_passing(draft);
    Term *term = arena_alloc_aligned(measured.is_passing ? terms->passing_arena : terms->arena,
                                     sizeof measured, CACHE_LINE);
    *term = measured;
    const Term *left = term->left;
    const Term *right = term->right;
    term->object = term_is_part(term) ? left->object : term;
    term->is_closed = !term->flags && term->kind != TERM_INITIAL && (!left || left->is_closed) &&
                      (!right || right->is_closed);
    term->unknown = first_unknown(term);
    return *key_map_slot(term->is_passing ? &terms->passing : &terms->terms, key) = term;
}

static inline bool is_drafted(const Term *term, const Draft *draft)
{
    if (draft->kind == TERM_FIELD)
        return term->kind == TERM_FIELD && term->left == draft->left && term->sym == draft->sym;
    return term->kind == draft->kind && term->flags == draft->flags && term->site == draft->site &&
           term->number == draft->number && term->left == draft->left && term->right == draft->right &&
           term->sym == draft->sym && term->function == draft->function && term->origin == draft->origin;
}

/* Inline, so that each kind of term pays only for the parts that it has. Terms whose keys collide take the
 * keys that follow. */
static inline __attribute__((always_inline)) const Term *intern(Terms *terms, Draft draft)
{
    draft.flags |=
        ((draft.left ? draft.left->flags : 0) | (draft.right ? draft.right->flags : 0)) & SPREADING;
    guint64 names = (gsize)draft.right + (gsize)draft.sym + (gsize)draft.function + (gsize)draft.origin;
    guint64 key = hash_mix((guint64)draft.site << 16 | draft.kind << 8 | draft.flags, (gsize)draft.left);
    for (key = hash_mix(key + names, (guint64)draft.number);; key++) {
        const Term *known = key_map_find(is_passing(&draft) ? &terms->passing : &terms->terms, key);
        if (!known)
            return add_term(terms, &draft, key);
        if (is_drafted(known, &draft))
            return known;
    }
}

const Term *term_like(Terms *terms, const Term *like)
{
    return intern(terms, (Draft){.kind = like->kind,
                                 .flags = like->flags,
                                 .site = like->site,
                                 .number = like->number,
                                 .left = like->left,
                                 .right = like->right,
                                 .sym = like->sym,
                                 .function = like->function,
                                 .origin = like->origin});
}

const Term *term_lasting(Terms *terms, const Term *term)
{
    if (!term || !term->is_passing)
        return term;
    Term like = *term;
    like.site = 0;
    like.left = term_lasting(terms, term->left);
    like.right = term_lasting(terms, term->right);
    return term_like(terms, &like);
}

const Term *term_constant(Terms *terms, gint64 number)
{
    return intern(terms, (Draft){.kind = TERM_CONSTANT, .number = number});
}

const Term *term_string(Terms *terms, gint64 hash)
{
    return intern(terms, (Draft){.kind = TERM_STRING, .number = hash});
}

const Term *term_code(Terms *terms, Function *function)
{
    return intern(terms, (Draft){.kind = TERM_CODE, .function = function});
}

const Term *term_parameter(Terms *terms, gint64 index)
{
    return intern(terms, (Draft){.kind = TERM_PARAMETER, .flags = TERM_HAS_PARAMETER, .number = index});
}

const Term *term_global(Terms *terms, Sym *sym)
{
    return intern(terms, (Draft){.kind = TERM_GLOBAL, .sym = sym});
}

const Term *term_local(Terms *terms, gint64 index)
{
    return intern(terms, (Draft){.kind = TERM_LOCAL, .flags = TERM_HAS_LOCAL, .number = index});
}

const Term *term_fresh(Terms *terms, guint32 site, guint64 serial, guint8 flags)
{
    return intern(
        terms,
        (Draft){.kind = TERM_FRESH, .flags = flags | TERM_HAS_FRESH, .site = site, .number = (gint64)serial});
}

const Term *term_lookup(Terms *terms, guint32 site, guint64 serial, const Trace *origin)
{
    return intern(terms, (Draft){.kind = TERM_FRESH,
                                 .flags = TERM_IS_LOOKUP | TERM_HAS_FRESH,
                                 .site = site,
                                 .number = (gint64)serial,
                                 .origin = origin});
}

/* A pointer names the same object in a path, whether or not it has changed since the function began. */
static const Term *as_base(Terms *terms, const Term *pointer)
{
    if (pointer->kind == TERM_CURRENT && !pointer->site && !(pointer->flags & TERM_HAS_LOCAL))
        return term_content(terms, TERM_INITIAL, pointer->left);
    if (pointer->kind == TERM_CONSTANT)
        return term_fresh(terms, NO_SITE, pointer->hash, 0);
    return pointer;
}

const Term *term_field(Terms *terms, const Term *object, Sym *field)
{
    return intern(terms, (Draft){.kind = TERM_FIELD, .left = as_base(terms, object), .sym = field});
}

const Term *term_element(Terms *terms, const Term *array, const Term *index)
{
    return intern(terms, (Draft){.kind = TERM_ELEMENT, .left = as_base(terms, array), .right = index});
}

const Term *term_new_content(Terms *terms, TermKind kind, const Term *address)
{
    guint8 flags = kind == TERM_CURRENT ? TERM_HAS_CURRENT : 0;
    return ((Term *)address)->contents[kind == TERM_CURRENT] =
               intern(terms, (Draft){.kind = kind, .flags = flags, .left = address});
}

bool term_contains(const Term *term, const Term *part)
{
    if (!term || term->depth <= part->depth || (part->flags & SPREADING & ~term->flags))
        return term == part;
    return term_contains(term->left, part) || term_contains(term->right, part);
}

guint64 terms_new_mark(Terms *terms)
{
    return ++terms->marks;
}

void term_mark_unknowns(const Term *term, guint64 mark)
{
    for (; term && term->unknown; term = term->left) {
        if (term->unknown == term)
            ((Term *)term)->mark = mark;
        term_mark_unknowns(term->right, mark);
    }
}

bool term_is_from_site(const Term *term, guint32 site)
{
    if (!term || !(term->flags & (TERM_HAS_FRESH | TERM_HAS_CURRENT)))
        return false;
    if (term->site == site && (term->kind == TERM_FRESH || site))
        return true;
    return term_is_from_site(term->left, site) || term_is_from_site(term->right, site);
}

const Term *term_rebase(Terms *terms, const Term *address, const Term *from, const Term *to)
{
    if (address == from)
        return to;
    const Term *base = term_rebase(terms, address->left, from, to);
    return address->kind == TERM_FIELD ? term_field(terms, base, address->sym)
                                       : term_element(terms, base, address->right);
}

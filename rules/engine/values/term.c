#include "rules/engine/values/term.h"

#include <string.h>

enum {
    MAX_TERM_DEPTH = 12,
    RECENT_TERMS = 1 << 14,
    SPREADING = TERM_HAS_PARAMETER | TERM_HAS_LOCAL | TERM_HAS_FRESH | TERM_HAS_CURRENT,
};

static guint hash_term(gconstpointer term)
{
    return (guint)((const Term *)term)->hash;
}

static gboolean same_term(gconstpointer left, gconstpointer right)
{
    const Term *a = left;
    const Term *b = right;
    return a->kind == b->kind && a->flags == b->flags && a->site == b->site && a->number == b->number &&
           a->left == b->left && a->right == b->right && a->sym == b->sym && a->function == b->function &&
           a->origin == b->origin;
}

static guint hash_range(gconstpointer data)
{
    const Range *range = data;
    guint64 hash = 0;
    for (guint i = 0; i < range->count; i++)
        hash = hash_mix(hash_mix(hash, (guint64)range->at[i].low), (guint64)range->at[i].high);
    return (guint)hash;
}

static gboolean same_range(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(Range)) == 0;
}

Terms *terms_new(void)
{
    Terms *terms = g_new0(Terms, 1);
    terms->arena = arena_new();
    terms->terms = g_hash_table_new(hash_term, same_term);
    terms->recent = ARENA_NEW(terms->arena, const Term *, RECENT_TERMS);
    terms->ranges = g_hash_table_new(hash_range, same_range);
    terms->zero = range_between(terms, 0, 0);
    terms->nonzero = range_compared(terms, OPERATOR_NE, 0);
    return terms;
}

void terms_free(Terms *terms)
{
    g_hash_table_unref(terms->terms);
    g_hash_table_unref(terms->ranges);
    arena_free(terms->arena);
    g_free(terms);
}

static void take_in(Term *term, const Term *part)
{
    if (!part)
        return;
    term->flags |= part->flags & SPREADING;
    term->depth = MAX(term->depth, part->depth + 1);
    term->hash = hash_mix(term->hash, part->hash);
    term->shape = hash_mix(term->shape, part->shape);
}

static const Term *add_term(Terms *terms, const Term *draft)
{
    Term *term = arena_copy(terms->arena, draft, sizeof *draft);
    const Term *left = term->left;
    const Term *right = term->right;
    term->object = term_is_part(term) ? left->object : term;
    term->is_closed = !term->flags && term->kind != TERM_INITIAL && (!left || left->is_closed) &&
                      (!right || right->is_closed);
    if (term->flags & (TERM_HAS_FRESH | TERM_HAS_LOCAL))
        term->unknown = !left ? term : left->unknown ? left->unknown : right->unknown;
    g_hash_table_add(terms->terms, term);
    return term;
}

static const Term *intern(Terms *terms, Term term)
{
    guint64 named = term.sym ? term.sym->symbol.key : term.function ? term.function->id : 0;
    term.hash = hash_mix(hash_mix(hash_mix(term.kind, named), (guint64)term.number), term.site);
    term.shape = term.kind == TERM_FRESH ? (guint64)(TERM_FRESH + (term.flags & TERM_IS_NEW)) : term.hash;
    take_in(&term, term.left);
    take_in(&term, term.right);
    if (term.depth > MAX_TERM_DEPTH && (term.kind != TERM_FIELD || term.depth > 2 * MAX_TERM_DEPTH))
        return term_fresh(terms, NO_SITE, term.hash, 0);
    const Term **recent = &terms->recent[term.hash % RECENT_TERMS];
    if (!*recent || !same_term(*recent, &term))
        *recent = g_hash_table_lookup(terms->terms, &term);
    if (!*recent)
        *recent = add_term(terms, &term);
    return *recent;
}

const Term *term_like(Terms *terms, const Term *like)
{
    return intern(terms, (Term){.kind = like->kind,
                                .flags = like->flags,
                                .site = like->site,
                                .number = like->number,
                                .left = like->left,
                                .right = like->right,
                                .sym = like->sym,
                                .function = like->function,
                                .origin = like->origin});
}

const Term *term_constant(Terms *terms, gint64 number)
{
    return intern(terms, (Term){.kind = TERM_CONSTANT, .number = number});
}

const Term *term_string(Terms *terms, gint64 hash)
{
    return intern(terms, (Term){.kind = TERM_STRING, .number = hash});
}

const Term *term_code(Terms *terms, Function *function)
{
    return intern(terms, (Term){.kind = TERM_CODE, .function = function});
}

const Term *term_parameter(Terms *terms, gint64 index)
{
    return intern(terms, (Term){.kind = TERM_PARAMETER, .flags = TERM_HAS_PARAMETER, .number = index});
}

const Term *term_global(Terms *terms, Sym *sym)
{
    return intern(terms, (Term){.kind = TERM_GLOBAL, .sym = sym});
}

const Term *term_local(Terms *terms, gint64 index)
{
    return intern(terms, (Term){.kind = TERM_LOCAL, .flags = TERM_HAS_LOCAL, .number = index});
}

const Term *term_fresh(Terms *terms, guint32 site, guint64 serial, guint8 flags)
{
    return intern(
        terms,
        (Term){.kind = TERM_FRESH, .flags = flags | TERM_HAS_FRESH, .site = site, .number = (gint64)serial});
}

const Term *term_lookup(Terms *terms, guint32 site, guint64 serial, const Trace *origin)
{
    return intern(terms, (Term){.kind = TERM_FRESH,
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
    return intern(terms, (Term){.kind = TERM_FIELD, .left = as_base(terms, object), .sym = field});
}

const Term *term_element(Terms *terms, const Term *array, const Term *index)
{
    return intern(terms, (Term){.kind = TERM_ELEMENT, .left = as_base(terms, array), .right = index});
}

const Term *term_content(Terms *terms, TermKind kind, const Term *address)
{
    const Term **content = (const Term **)&address->contents[kind == TERM_CURRENT];
    if (!*content)
        *content = intern(
            terms,
            (Term){.kind = kind, .flags = kind == TERM_CURRENT ? TERM_HAS_CURRENT : 0, .left = address});
    return *content;
}

bool term_is_zero(const Term *term)
{
    return term->kind == TERM_CONSTANT && term->number == 0;
}

const Term *term_operand(const Term *term)
{
    while (term && term->kind == TERM_BINARY)
        term = term->left;
    return term;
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

bool term_is_within(const Term *address, const Term *object)
{
    if (address->object != object->object)
        return false;
    while (address != object && term_is_part(address))
        address = address->left;
    return address == object;
}

const Term *term_rebase(Terms *terms, const Term *address, const Term *from, const Term *to)
{
    if (address == from)
        return to;
    const Term *base = term_rebase(terms, address->left, from, to);
    return address->kind == TERM_FIELD ? term_field(terms, base, address->sym)
                                       : term_element(terms, base, address->right);
}

Sym *term_sym(const Term *address)
{
    while (address->kind == TERM_ELEMENT)
        address = address->left;
    return address->sym;
}

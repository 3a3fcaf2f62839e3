/* Symbolic values. Terms and ranges are interned, so equal ones are the same pointer.
 *
 * A term is relative to one run of one function. An entry term speaks only of that function's parameters and
 * of globals as they were when it was called, so a caller can put it in its own words. */
#pragma once

#include "rules/engine/program/codebase.h"

typedef struct Trace Trace;

typedef enum {
    TERM_CONSTANT,  /* number */
    TERM_STRING,    /* the address of a literal; `number` is a hash of its text */
    TERM_CODE,      /* function */
    TERM_PARAMETER, /* the value that parameter `number` had on entry */
    TERM_GLOBAL,    /* the address of sym */
    TERM_LOCAL,     /* the address of local `number` */
    TERM_FRESH,     /* something unknown that `site` produced */
    TERM_FIELD,     /* the address of sym in the object at left */
    TERM_ELEMENT,   /* the address of element right in the array at left */
    TERM_INITIAL,   /* what address left held on entry */
    TERM_CURRENT,   /* what address left holds since it last changed */
    TERM_BINARY,    /* left and right under Operator `number` */
} TermKind;

/* The first four hold for a term if they hold for any part of it. The others describe a TERM_FRESH. */
typedef enum {
    TERM_HAS_PARAMETER = 1 << 0,
    TERM_HAS_LOCAL = 1 << 1,
    TERM_HAS_FRESH = 1 << 2,
    TERM_HAS_CURRENT = 1 << 3,
    TERM_IS_NEW = 1 << 4,    /* new memory, on the heap or in a callee's frame */
    TERM_IS_STATUS = 1 << 5, /* what an outside function returned */
    TERM_IS_LOOKUP = 1 << 6, /* may be null; `origin` leads to the lookup */
    TERM_IS_MOVED = 1 << 7,  /* what is left of an object that may have been moved from */
} TermFlag;

/* Parameters and locals that the source does not have. */
enum { RESULT_PARAMETER = 1 << 20, RETURN_LOCAL = -1, NO_SITE = G_MAXUINT32 };

/* A load or a store reads only the first cache line. */
struct Term {
    _Alignas(CACHE_LINE) guint8 kind;
    guint8 flags, depth;
    bool is_closed; /* means the same in every function, at any time */
    guint32 site;
    guint32 entry; /* in the journal, or 0 */
    /* Only for speed: where a state last had its cell and its constraint. */
    guint8 cell_hint, constraint_hint;
    bool is_passing; /* see terms_drop_passing */
    const Term *left;
    Sym *sym;
    const Term *object;      /* see term_object */
    const Term *unknown;     /* the first local or fresh term in it, or NULL */
    const Term *contents[2]; /* its TERM_INITIAL and TERM_CURRENT, once they exist */

    const Term *right;
    gint64 number;
    Function *function;
    const Trace *origin;
    guint64 mark;               /* see terms_new_mark */
    guint64 hash;               /* of its structure */
    guint64 shape;              /* the same, with all unknowns alike */
    const struct Range *single; /* a constant's own range, once it exists */
};

typedef struct {
    gint64 low, high;
} Interval;

enum { MAX_INTERVALS = 4 };

/* A set of numbers. NULL stands for all of them. */
typedef struct Range {
    guint64 count; /* 0 for the empty set */
    Interval at[MAX_INTERVALS];
} Range;

typedef struct {
    Arena *arena;
    KeyMap terms, ranges;
    const Range *zero, *nonzero;
    guint64 marks;
    Arena *passing_arena;
    KeyMap passing;
} Terms;

Terms *terms_new(void);
void terms_free(Terms *terms);

/* A replay names each content anew after each call that may change it, which makes millions of terms. Those,
 * and the terms that contain them, are passing: they last only until this is called. */
void terms_drop_passing(Terms *terms);
/* The same term, with contents that do not say since when. It is not passing. NULL for NULL. */
const Term *term_lasting(Terms *terms, const Term *term);

/* A term that would be too deep becomes an unknown. */
const Term *term_constant(Terms *terms, gint64 number);
const Term *term_string(Terms *terms, gint64 hash);
const Term *term_code(Terms *terms, Function *function);
const Term *term_parameter(Terms *terms, gint64 index);
const Term *term_global(Terms *terms, Sym *sym);
const Term *term_local(Terms *terms, gint64 index);
const Term *term_fresh(Terms *terms, guint32 site, guint64 serial, guint8 flags);
const Term *term_lookup(Terms *terms, guint32 site, guint64 serial, const Trace *origin);
const Term *term_field(Terms *terms, const Term *object, Sym *field);
const Term *term_element(Terms *terms, const Term *array, const Term *index);
const Term *term_new_content(Terms *terms, TermKind kind, const Term *address); /* for the next alone */

static inline const Term *term_content(Terms *terms, TermKind kind, const Term *address)
{
    const Term *known = address->contents[kind == TERM_CURRENT];
    return known ? known : term_new_content(terms, kind, address);
}

/* simplify.c. Different spellings of one value mostly give one term. */
const Term *term_binary(Terms *terms, Operator op, const Term *left, const Term *right);

/* The term with the kind, flags, site, number, parts, symbol, function and origin of `like`. */
const Term *term_like(Terms *terms, const Term *like);

static inline bool term_is_entry(const Term *term)
{
    return !(term->flags & (TERM_HAS_LOCAL | TERM_HAS_FRESH | TERM_HAS_CURRENT));
}

static inline bool term_is_part(const Term *term)
{
    return term->kind == TERM_FIELD || term->kind == TERM_ELEMENT;
}

/* Whether it is what some address holds, now or on entry. */
static inline bool term_is_content(const Term *term)
{
    return term->kind == TERM_INITIAL || term->kind == TERM_CURRENT;
}

/* Two strings are one term exactly if their text is equal. That says nothing of their addresses. */
static inline bool term_is_string(const Term *term)
{
    return term->kind == TERM_STRING;
}

/* Whether it is something under this operator with a constant on the right. */
static inline bool term_applies(const Term *term, Operator op)
{
    return term->kind == TERM_BINARY && term->number == op && term->right->kind == TERM_CONSTANT;
}

static inline bool term_is_comparison(const Term *term)
{
    return term->kind == TERM_BINARY && operator_is_comparison((Operator)term->number);
}

static inline bool term_is_zero(const Term *term)
{
    return term->kind == TERM_CONSTANT && term->number == 0;
}

/* What a comparison, a sum or a cast is about: its leftmost operand. NULL for NULL. */
static inline const Term *term_operand(const Term *term)
{
    while (term && term->kind == TERM_BINARY)
        term = term->left;
    return term;
}

bool term_contains(const Term *term, const Term *part);

/* A mark that no term has yet. The second gives it to each local and unknown in a term, in place of their
 * last.
 */
guint64 terms_new_mark(Terms *terms);
void term_mark_unknowns(const Term *term, guint64 mark);

bool term_is_from_site(const Term *term, guint32 site);

/* The object that an address lies in: what is left without fields and elements. */
static inline const Term *term_object(const Term *address)
{
    return address->object;
}

/* Whether `address` is `object` or a part of it. */
static inline bool term_is_within(const Term *address, const Term *object)
{
    if (address->object != object->object)
        return false;
    while (address != object && term_is_part(address))
        address = address->left;
    return address == object;
}

/* The same part of `to` as `address` is of `from`. */
const Term *term_rebase(Terms *terms, const Term *address, const Term *from, const Term *to);

/* The last field or variable in an address, or NULL. */
static inline Sym *term_sym(const Term *address)
{
    while (address->kind == TERM_ELEMENT)
        address = address->left;
    return address->sym;
}

/* range.c. Results that need too many intervals grow to cover their smallest gaps. */
const Range *range_like(Terms *terms, const Range *like);
const Range *range_between(Terms *terms, gint64 low, gint64 high);
const Range *range_compared(Terms *terms, Operator op, gint64 number); /* all x with x op number */
const Range *range_meet(Terms *terms, const Range *a, const Range *b);
const Range *range_join(Terms *terms, const Range *a, const Range *b);
const Range *range_of_width(Terms *terms, Width width);

/* Each number plus `offset`. The first leaves out what overflows; the second converts the sum. */
const Range *range_moved(Terms *terms, const Range *range, gint64 offset);
const Range *range_wrapped(Terms *terms, const Range *range, gint64 offset, Width width);

bool range_is_empty(const Range *range);
bool range_overlaps(const Range *a, const Range *b);
bool range_includes(const Range *outer, const Range *inner);
bool range_has(const Range *range, gint64 number);
bool range_is_single(const Range *range, gint64 *number);

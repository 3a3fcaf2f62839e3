/* The names that a parse declares in namespaces, and those that it looks up there, each with its place.
 *
 * rivals.h judges from these whether another order of the headers would have changed a lookup. A unit adds
 * its own to those of its precompiled header. Names, entities and classes are hashes. */
#pragma once

#include "db/base/bytes.h"

enum { GLOBAL_SCOPE = 0, COMPARED_ARGUMENTS = 2, MAX_ASSOCIATED = 12 };

#define ANY_CLASS G_MAXUINT64

/* The lowest bits of a parameter's class, and of an argument's. The rest is a hash, or 0 for no class. */
enum {
    CLASS_BUILT_IN = 1 << 0, /* all arithmetic types, and void * */
    CLASS_POINTER = 1 << 1,  /* a parameter that is a pointer, or an argument that is a null pointer */
    CLASS_CONVERTED =
        1 << 2, /* a parameter that is not deduced, or an argument that a user's function converts */
    CLASS_WAYS = CLASS_POINTER | CLASS_CONVERTED,
    CLASS_FLAGS = CLASS_WAYS | CLASS_BUILT_IN,
};

/* Text between two #include lines, which stays together in every order. */
typedef struct {
    guint64 text; /* as in Segment */
    guint32 offset;
    bool is_toolchain;
    bool is_precompiled;
    bool is_unguarded;
    bool has_asks;
} Piece;

typedef struct {
    guint32 piece, offset;
} Spot;

/* A namespace. One that is inline or has no name counts as its parent. */
typedef struct {
    guint64 key;
    guint64 parent;
} Namespace;

enum {
    OFFER_FUNCTION = 1 << 0,
    OFFER_OF_FIRST = 1 << 1,    /* it matters which declaration of the entity is the first, or the latest */
    OFFER_BY_ARGUMENT = 1 << 2, /* a function with a parameter whose class is of its own namespace */
    OFFER_INERT = 1 << 3,  /* the definition of a class with no base, which makes no conversion possible */
    OFFER_AMENDS = 1 << 4, /* a deduction guide or the like, which no reference shows */
};

/* A declaration, or what a using-declaration brings. A class's definition has a name of its own. */
typedef struct {
    guint64 name, entity;
    guint64 needs[COMPARED_ARGUMENTS]; /* the parameter's class; 0 for any */
    Spot place;
    guint32 scope;
    guint8 least, most; /* arguments */
    guint16 flags;
} Offer;

enum {
    ASK_FUNCTION = 1 << 0,
    ASK_CALL = 1 << 1,         /* `count` is known */
    ASK_QUALIFIED = 1 << 2,    /* `scope` is the qualifier, and not the surroundings */
    ASK_OPEN = 1 << 3,         /* what it picked is not known */
    ASK_DEFERRED = 1 << 4,     /* it is open in the body of a template, whose instantiations tell more */
    ASK_DEPENDENT = 1 << 5,    /* it is open in a template */
    ASK_INSTANTIATED = 1 << 6, /* its arguments' namespaces were searched at the end of the unit */
    ASK_MANY = 1 << 7,         /* `associated` is not complete */
    ASK_REVERSIBLE = 1 << 8,   /* a comparison, whose operands C++20 can swap */
    ASK_EARLY = 1 << 9,        /* it was instantiated at the end of the precompiled header instead */
    ASK_PROBE = 1 << 10,       /* a template's signature makes it, to see whether it can */
};

/* A lookup. */
typedef struct {
    guint64 name, picked;
    guint64 has[COMPARED_ARGUMENTS];    /* the argument's class, together with its bases */
    guint16 associated[MAX_ASSOCIATED]; /* the arguments' scopes, each plus 1; then zeros */
    guint32 scope, picked_scope;
    guint16 count, flags;
    guint32 unused;
    Spot place; /* last, because the earliest in a piece stands for all that are otherwise equal */
} Ask;

/* A using-directive. */
typedef struct {
    Spot place;
    guint32 home, target;
} Directive;

/* What the instantiation of a class can pick unseen, anywhere after its anchor: a partial specialisation, or
 * a function that a template's signature asks for by `name`. */
typedef struct {
    guint64 name; /* 0 for a specialisation */
    Spot place, anchor;
} Latent;

typedef struct {
    GArray *segments; /* Segment: the precompiled header's order */
    GArray *pieces, *scopes, *offers, *asks, *directives, *latents;
    GArray *kinships; /* guint64: the names_kinship of each argument's class with itself and with each base */
} Names;

Names *names_new(void);
void names_free(Names *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Names, names_free)

/* The bytes are for this build of the worker alone. */
void names_put(const Names *names, GByteArray *bytes);
void names_read(Names *names, Reader *reader);

/* Sorts the offers by name and then by entity, and the kinships. */
void names_sort(Names *names);

static inline guint64 names_kinship(guint64 has, guint64 needs)
{
    return (has | CLASS_FLAGS) * 3 + (needs | CLASS_FLAGS);
}

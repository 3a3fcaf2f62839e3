/* Cursors, types and locations in the terms of names.h. Each is worked out once for a parse. */
#pragma once

#include "analyzer/extract/worker/pch/names.h"
#include "analyzer/extract/worker/pch/order.h"

typedef struct Naming Naming;

/* Adds to the pieces and scopes of `names`. The arguments must outlive it. */
Naming *naming_new(Names *names, Parse *parse, const Order *order);
void naming_free(Naming *naming);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Naming, naming_free)

/* Where a macro is expanded, if it is in one. False if that is in no file. */
bool naming_place(Naming *naming, CXSourceLocation location, Spot *place);

/* The namespace that a cursor is, or is in. */
guint32 naming_scope(Naming *naming, CXCursor cursor);

/* Comparisons that C++20 can put in each other's place have one name. */
guint64 naming_name(const char *spelling);

/* What a declaration declares. An instantiation stands for its template. */
typedef struct {
    guint64 name, entity;
    guint64 owner; /* the entity of its class, or 0 */
    guint32 scope;
    bool is_in_namespace, is_function, is_operator;
} Target;

const Target *naming_target(Naming *naming, CXCursor declaration);

/* The name under which a class's definition is offered. */
guint64 naming_definition(guint64 entity);

/* The class, enum or class template that a type is made of; or a null cursor. */
CXCursor naming_class_in(CXType type);

/* Sets what `offer` says of a function's parameters. */
void naming_parameters(Naming *naming, CXCursor function, Offer *offer);

/* Adds an argument of this type to `ask`. If it is `taken` as its own class, no function for a base can
 * be better. `ways` are more flags for its class. */
void naming_argument(Naming *naming, CXType type, CXType taken, guint64 ways, Ask *ask);

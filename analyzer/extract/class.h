/* What the compiler does implicitly with the objects of a class, worked out once for each class. */
#pragma once

#include "analyzer/extract/entity.h"

/* A member that the class lacks is a null cursor. */
struct Class {
    Entity *entity;
    bool is_union;
    Cursors bases, fields, methods;
    CXCursor destructor, default_constructor, copy_constructor, move_constructor;
    CXCursor lock, unlock;
    bool has_constructors; /* that the compiler did not write, so a braced list calls one */
    bool is_polymorphic;
    bool is_callable; /* has an operator(), or is a closure */
    bool is_closure;

    /* Private. Its fields are only looked into when it is asked for a trait that it lacks itself. */
    Entities *entities;
    guint traits, known_traits;
};

/* NULL unless the type, or its array element, is a class. The table owns the result. */
const Class *class_of(Entities *entities, CXType canonical);

/* The class that a member belongs to, or NULL. */
const Class *class_of_member(Entities *entities, CXCursor member);

bool class_needs_destruction(const Class *class);

/* Whether to copy or move it, or some part of it, runs a constructor or an assignment of the project's. */
bool class_has_own_copy(const Class *class);
bool class_has_own_assignment(const Class *class);

/* The first method of this name with so many parameters, in the class or a base, or a null cursor. One that
 * has a body is preferred. */
CXCursor class_method(Entities *entities, const Class *class, const char *name, guint parameter_count);

/* The one that makes a copy, or with `moves` a move. A null cursor if the class has neither. */
CXCursor class_copier(const Class *class, bool moves);

/* Whether a value of this type can hold a function: it is callable, or a system template over such a type. */
bool type_holds_code(Entities *entities, CXType canonical);

/* Whether the class keeps a pointer or reference to something that has lock() and unlock(). */
bool class_is_guard(Entities *entities, const Class *class);

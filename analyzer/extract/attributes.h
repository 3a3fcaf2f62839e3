/* Attributes and exception specifications, which libclang mostly leaves unexposed. */
#pragma once

#include "analyzer/extract/entity.h"

typedef struct {
    bool no_return, at_load, at_unload, weak;
    guint32 priority;
    const char *thread_safety; /* as Symbol.attributes, in the table's arena; NULL if there are none */
} FunctionAttributes;

FunctionAttributes function_attributes(Entities *entities, CXCursor function);

/* SYMBOL_NOEXCEPT, SYMBOL_MAY_THROW or 0. */
guint32 function_exception_flags(CXCursor function, Arena *arena);

/* The other function that a weak reference or an asm label makes this declaration name, or NULL. */
const char *function_linker_name(Entities *entities, CXCursor declaration);

/* What an alias, an ifunc or `#pragma weak a = b` makes of a declaration. FORWARD_NONE for any other. */
Forward function_alias(Entities *entities, CXCursor declaration);

/* The function that a variable's cleanup attribute names, or NULL. */
Entity *variable_cleanup(Entities *entities, CXCursor variable);

/* Whether the linker or the loader may give it other contents than its definition does. */
bool variable_is_replaceable(Entities *entities, CXCursor variable);

/* Of its init_priority attribute, or 0. */
guint32 variable_priority(CXCursor variable, Arena *arena);

/* Whether it is an explicit specialisation of a variable template. */
bool variable_is_specialised(Entities *entities, CXCursor variable);

bool variable_is_constinit(Entities *entities, CXCursor variable);
bool variable_is_constexpr(CXCursor variable, Arena *arena);
bool declaration_is_constexpr(CXCursor declaration, Arena *arena);

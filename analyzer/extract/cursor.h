/* Questions about cursors and types that libclang answers only in several steps. */
#pragma once

#include "db/facts/facts.h"

#include <clang-c/Index.h>
#include <stdbool.h>

typedef struct {
    CXCursor *at;
    guint count;
} Cursors;

/* These lists live in `arena`. */
Cursors cursor_children(CXCursor cursor, Arena *arena);
Cursors cursor_operands(CXCursor cursor, Arena *arena); /* the children that are expressions */
Cursors cursor_descendants(CXCursor cursor, enum CXCursorKind kind,
                           Arena *arena); /* not in lambdas or classes */
Cursors type_fields(CXType type, Arena *arena);
Cursors type_bases(CXType type, Arena *arena);
Cursors type_methods(CXType type, Arena *arena);

/* Copies the text into `arena` and disposes of the string. */
const char *take_string(CXString string, Arena *arena);

bool cursor_is_named(CXCursor cursor, const char *name);
bool cursor_is_expression(CXCursor cursor);
bool cursor_is_same_expression(CXCursor a, CXCursor b); /* however each was reached */
bool cursor_is_variable_instance(CXCursor cursor);      /* of a variable template */
bool cursor_is_function(CXCursor cursor);
bool cursor_is_class(CXCursor cursor);
bool cursor_is_closure(CXCursor cursor);
bool cursor_is_system(CXCursor cursor);
bool cursor_has_this(CXCursor function);

/* Whether it is declared in `std`, or in a namespace that is reserved for the implementation. */
bool cursor_is_standard(CXCursor cursor);

/* Looks through parentheses and implicit conversions. */
CXCursor cursor_strip(CXCursor expression, Arena *arena);

/* Whether the expression folds to an integer. Its side effects are not looked at. */
bool cursor_constant(CXCursor expression, gint64 *number);

/* The end of the comment or literal that starts at `text`, or `text` itself. */
const char *text_skip_quoted(const char *text);
gsize identifier_length(const char *text);

CXSourceLocation cursor_start(CXCursor cursor);

/* The token that is spelled there, through macros. */
const char *token_at(CXTranslationUnit unit, CXSourceLocation location, Arena *arena);

/* For the text of a statement such as `if` or `for`, how many parts its parentheses have, and in `filled` a
 * bit for each that is not empty. */
guint statement_header_parts(const char *text, guint *filled);

CXType cursor_type(CXCursor cursor); /* canonical */
bool type_is_reference(CXType canonical);
bool type_is_array(CXType canonical);
bool type_has_variable_size(CXType type); /* a variable-length array, or a pointer to one */
bool type_is_function(CXType canonical);
bool type_is_object(CXType canonical); /* a class or an array: a thing that is named by its address */
CXType type_referent(CXType type);     /* canonical, and without a reference */
CXType type_element(CXType canonical); /* without its array dimensions */
CXType type_core(CXType canonical);    /* without any array, pointer or reference */
bool type_same(CXType a, CXType b);    /* apart from qualifiers */

/* Of an integer, an enumeration or a pointer. 0 for any other type, and for one of more than 64 bits. */
Width type_width(CXType canonical);

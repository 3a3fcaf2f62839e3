/* Walks a syntax tree for what it declares and looks up (names.h). */
#pragma once

#include "analyzer/extract/worker/pch/naming.h"

typedef struct Gatherer Gatherer;

/* The arguments must outlive it. */
Gatherer *gatherer_new(Names *names, Parse *parse, const Order *order);
void gatherer_free(Gatherer *gatherer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gatherer, gatherer_free)

/* Says whether to look into the declarations that start in a piece. */
typedef bool (*PieceFilter)(const Piece *piece, void *data);

/* The parse's declarations as they are written. `wants` may be NULL. False if a macro has put an #include
 * into a namespace or extern "C", where a scan does not see it to be. */
bool gather_declarations(Gatherer *gatherer, PieceFilter wants, void *data);

/* The calls in the functions that the parse instantiated. Call gather_declarations first. */
void gather_instantiations(Gatherer *gatherer, PieceFilter wants, void *data);

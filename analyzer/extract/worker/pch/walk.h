/* The lookups within one declaration, for gather.c alone. */
#pragma once

#include "analyzer/extract/worker/pch/gather.h"

struct Gatherer {
    Names *names;
    Parse *parse;
    Naming *naming;
    Arena *scratch;
    GHashTable *asked;      /* hashes of the Asks */
    GArray *instantiations; /* CXCursor */
    GArray *nominated;      /* guint32: the scopes of the using-directives in the declaration in hand */
    PieceFilter wants;
    void *data;
    bool hides_include;
};

/* Adds the Asks of a declaration that is in a namespace, and what it declares for that namespace on the side.
 */
void gatherer_walk(Gatherer *gatherer, CXCursor declaration, Spot place, bool is_instantiated);

void gatherer_offer(const Gatherer *gatherer, CXCursor declaration, Spot place, guint32 scope);
bool gatherer_locate(const Gatherer *gatherer, CXCursor cursor, Spot *place);
Piece *gatherer_piece(const Gatherer *gatherer, Spot place);

/* The scope that a using-directive names. */
guint32 gatherer_nominee(const Gatherer *gatherer, CXCursor directive);

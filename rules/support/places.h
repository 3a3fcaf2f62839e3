/* The places in the source that one cause's candidates are at, and the exceptions that leave there. */
#pragma once

#include "db/results/results.h"
#include "rules/engine/program/codebase.h"

typedef struct {
    const Function *function;
    const Op *op; /* NULL for the function's name */
    Verdict verdict;
    bool is_silenced; /* by a suppression comment */
} Site;

typedef struct Places Places;

Places *places_new(void);
void places_free(Places *places);

/* `exception` is the name of a type, or NULL. Each place and each type there keeps its best verdict. */
void places_add(Places *places, Site site, const char *exception);

/* Whether it has the site, and that type there, with the site's verdict or a better one. */
bool places_have(const Places *places, Site site, const char *exception);

/* Gives the cause's finding its other places, count and exceptions. One that is shown does not stand for any
 * that would not be, nor for a type that leaves only at silenced places. */
void places_describe(const Places *places, Finding *finding);

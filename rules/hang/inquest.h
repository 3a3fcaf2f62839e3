/* Answers `exitlint why --backtrace`. */
#pragma once

#include "db/hang/hang.h"

typedef struct {
    const Backtrace *backtrace;
    const GPtrArray *findings; /* Finding *: those of the same code, best first */
    Hang *hang;                /* the answer, which starts as NULL and is the caller's to free */
} Inquest;

/* Which places suppression comments cover. A finding tells the story of another place if it has one. */
#pragma once

#include "db/results/results.h"

typedef struct {
    bool (*covers)(const char *rule, const Location *at, void *data); /* NULL if none is covered */
    void *data;
} Silence;

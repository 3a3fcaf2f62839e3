#include "batch.h"
#include <stdlib.h>

void *allocate(size_t size) { return calloc(1, size); }

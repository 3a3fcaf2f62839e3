#include "vec.h"

const Vec Vec::up(0, 1);

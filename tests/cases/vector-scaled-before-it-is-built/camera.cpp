// rule: init-order
// fails: status
// An object with no destructor, whose floating-point fields are read through a method. The fix makes its
// constructor constexpr.
#include "vec.h"

static const Vec eye = Vec::up * 2; // HERE

int main() { return eye.y == 2 ? 0 : 1; }

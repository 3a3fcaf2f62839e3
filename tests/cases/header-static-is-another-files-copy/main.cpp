// rule: init-order
// fails: status
// Each file has its own copy of a header's string, and the function reads its own file's. The fix makes the
// string an inline variable, which this file then builds first.
#include "names.h"

static const unsigned long width = title_width(); // HERE

int main() { return width == 7 ? 0 : 1; }

// rule: init-order
// fails: never
// A header's inline variable and its static are built before what this file defines below them.
#include "tables.h"

static const int first = enrol(1);
static const unsigned long width = banner.size() + banner_width();

int main() { return first == 1 && width == 10 ? 0 : 1; }

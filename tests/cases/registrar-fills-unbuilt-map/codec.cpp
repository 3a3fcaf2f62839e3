// rule: init-order
// fails: crash
// A static registrar adds to a class's static map, which another file builds. The fix builds it on first use.
#include "registry.h"

static Registrar gzip("gzip", 1); // HERE

int main() { return Registrar::count() == 1 ? 0 : 1; }

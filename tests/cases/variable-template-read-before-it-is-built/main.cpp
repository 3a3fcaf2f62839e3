// rule: init-order
// fails: status
// The static that another file reads too early is a specialisation of a variable template. The fix makes it a
// local static.
#include "digest.h"

static const int key_size = Digest::get<256>().bytes; // HERE

int main() { return key_size == 32 ? 0 : 1; }

// rule: init-order
// fails: status
// A static counts itself as a user of one that another file builds later, and the count is lost. In the fix that one's
// constructor turns counting off, so the loss does no harm.
#include "source.h"

struct Token {
  Source *source;
  Token() : source(&builtin) { source->retain(); } // HERE
};

static Token keyword; // HERE

int main() { return !keyword.source->is_kept(); }

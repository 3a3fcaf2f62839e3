// rule: init-order
// fails: status
// A constructor copies from the static that it is given. The fix keeps the reference, and reads it later.
#include "theme.h"

struct Widget {
#ifdef FIXED
  explicit Widget(const Theme &theme) : theme(theme) {}
  const Theme &theme;
#else
  explicit Widget(const Theme &theme) : theme(theme) {}
  Theme theme;
#endif
};
static Widget root(default_theme); // HERE

int main() { return root.theme.margin == 8 ? 0 : 1; }

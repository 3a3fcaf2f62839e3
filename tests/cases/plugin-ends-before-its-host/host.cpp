// rule: teardown-order
// fails: never
// A plugin's static is built by dlopen, and so destroyed before the host's, which it uses.
#include <cstdlib>
#include <dlfcn.h>

static struct Journal {
  volatile bool open = true;
  ~Journal() { open = false; }
} journal;

void note() {
  if (!journal.open)
    std::abort();
}

int main() { return dlopen("./plugin.so", RTLD_NOW) ? 0 : 1; }

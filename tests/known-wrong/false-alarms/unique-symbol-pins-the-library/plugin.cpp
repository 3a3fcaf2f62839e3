// rule: unload-dangling
// fails: crash
// The library installs a terminate handler and leaves it. In the fix it uses the static of an inline function, which
// GCC makes a unique symbol, so that dlclose leaves the library loaded.
#include <cstdlib>
#include <exception>

#ifdef FIXED
inline
#else
static
#endif
int &runs() {
  static int count;
  return count;
}

static void on_terminate() { std::_Exit(0); }

extern "C" void plugin_run() {
  if (runs()++ == 0)
    std::set_terminate(on_terminate); // HERE
}

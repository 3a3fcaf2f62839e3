// rule: unload-dangling
// fails: crash
// The plugin sets the process's new handler. The fix restores the old one in a static's destructor.
#include <new>

static void drop_caches() { throw std::bad_alloc(); }

namespace {
struct Hook {
  std::new_handler previous = std::set_new_handler(drop_caches); // HERE
#ifdef FIXED
  ~Hook() { std::set_new_handler(previous); }
#endif
} hook;
} // namespace

extern "C" void plugin_run() {}

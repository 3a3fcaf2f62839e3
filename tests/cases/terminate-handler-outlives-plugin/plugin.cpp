// rule: unload-dangling
// fails: crash
// A lambda of the plugin becomes the terminate handler. The fix restores the host's in a destructor function.
#include <cstdio>
#include <cstdlib>
#include <exception>

static std::terminate_handler previous;

extern "C" void plugin_run() {
  previous = std::set_terminate([] { // HERE
    std::fputs("terminating\n", stderr);
    std::_Exit(0);
  });
}

#ifdef FIXED
__attribute__((destructor)) static void stop() { std::set_terminate(previous); }
#endif

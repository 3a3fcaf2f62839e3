// rule: unload-dangling
// fails: crash
// The library installs a terminate handler and leaves it. In the fix only a function that is meant for the library's
// tests does so, which no host calls.
#include <cstdlib>
#include <exception>

namespace detail {
static void on_terminate() { std::_Exit(0); }

void trace_termination() { std::set_terminate(on_terminate); } // HERE
} // namespace detail

extern "C" void plugin_run() {
#ifndef FIXED
  detail::trace_termination();
#endif
}

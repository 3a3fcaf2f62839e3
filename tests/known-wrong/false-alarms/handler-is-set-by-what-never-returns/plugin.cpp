// rule: unload-dangling
// fails: crash
// A library's application object installs a terminate handler and leaves it. In the fix the application ends the
// process, so no unload can follow.
#include <cstdlib>
#include <exception>

static void on_terminate() { std::_Exit(0); }

struct Application {
  Application();
  void start();
};

Application::Application() { std::set_terminate(on_terminate); } // HERE

void Application::start() {
#ifdef FIXED
  std::exit(0);
#endif
}

extern "C" void plugin_run() { Application().start(); }

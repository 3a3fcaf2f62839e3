#include "events.h"
#include <dlfcn.h>

Events &Events::instance() {
  static Events events;
  return events;
}

void Events::listen(std::function<void()> listener) { listeners_.push_back(std::move(listener)); }
void Events::forget_all() { listeners_.clear(); }

void Events::fire() {
  for (auto &listener : listeners_)
    listener();
}

int main() {
  void *plugin = dlopen("./plugin.so", RTLD_NOW);
  void *run = plugin ? dlsym(plugin, "plugin_run") : nullptr;
  if (!run)
    return 1;
  reinterpret_cast<void (*)()>(run)();
#ifdef FIXED
  Events::instance().forget_all();
#endif
  dlclose(plugin);
  Events::instance().fire();
}

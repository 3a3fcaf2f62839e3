#include <dlfcn.h>
#include <exception>
#include <stdlib.h>

int main() {
  std::set_terminate([] { _Exit(0); });
  void *plugin = dlopen("./plugin.so", RTLD_NOW);
  if (!plugin)
    return 1;
  ((void (*)())dlsym(plugin, "plugin_run"))();
  dlclose(plugin);
  std::terminate();
}

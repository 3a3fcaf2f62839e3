#include <dlfcn.h>
#include <signal.h>

int main(void) {
  void *plugin = dlopen("./plugin.so", RTLD_NOW);
  if (!plugin)
    return 1;
  ((void (*)(void))dlsym(plugin, "plugin_run"))();
  dlclose(plugin);
  raise(SIGURG);
  return 0;
}

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

int main(void) {
  void *plugin = dlopen("./plugin.so", RTLD_NOW);
  if (!plugin)
    return 1;
  ((void (*)(void))dlsym(plugin, "plugin_run"))();
  dlclose(plugin);
  usleep(200000);
  return 0;
}

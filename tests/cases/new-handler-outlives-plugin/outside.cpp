#include <dlfcn.h>
#include <new>
#include <stdlib.h>

int main(void) {
  void *plugin = dlopen("./plugin.so", RTLD_NOW);
  if (!plugin)
    return 1;
  ((void (*)(void))dlsym(plugin, "plugin_run"))();
  dlclose(plugin);
  try {
    operator delete(operator new(size_t(1) << 62));
  } catch (const std::bad_alloc &) {
  }
  return 0;
}

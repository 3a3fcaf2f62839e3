#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>

int main(void) {
  signal(SIGUSR1, SIG_IGN);
  signal(SIGUSR2, SIG_IGN);
  void *plugin = dlopen("./plugin.so", RTLD_NOW);
  if (!plugin)
    return 1;
  ((void (*)(void))dlsym(plugin, "plugin_run"))();
  dlclose(plugin);
  raise(SIGUSR1);
  raise(SIGUSR2);
  return 0;
}

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

static void *use_plugin(void *unused) {
  void *plugin = dlopen("./plugin.so", RTLD_NOW);
  if (!plugin)
    abort();
  ((void (*)(void))dlsym(plugin, "plugin_run"))();
  dlclose(plugin);
  return NULL;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, use_plugin, NULL);
  return pthread_join(thread, NULL);
}

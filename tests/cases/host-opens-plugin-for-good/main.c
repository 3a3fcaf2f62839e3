#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#ifdef FIXED
#define KEEP RTLD_NODELETE
#else
#define KEEP 0
#endif

static void *use_plugin(void *unused) {
  void *plugin = dlopen("./plugin.so", RTLD_NOW | KEEP);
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

#include <dlfcn.h>
#include <unistd.h>

int main(void) {
  void *plugin = dlopen("./plugin.so", RTLD_NOW);
  usleep(100000);
  return !plugin;
}

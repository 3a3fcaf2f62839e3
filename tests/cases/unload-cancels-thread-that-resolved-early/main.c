#include <dlfcn.h>

int main(void) {
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    if (!plugin)
        return 2;
    ((void (*)(void))dlsym(plugin, "poller_start"))();
    return dlclose(plugin);
}

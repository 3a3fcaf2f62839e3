// rule: lock-order
// fails: hang
// A plugin's constructor takes the registry's lock under the loader's, while another thread calls dlsym under the
// registry's. The fix looks the symbol up first.
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;
static void *hook;
static int plugins;

void register_plugin(void) {
  pthread_mutex_lock(&registry_lock);
  plugins++;
  pthread_mutex_unlock(&registry_lock);
}

static void *find_hook(void *unused) {
#ifdef FIXED
  void *found = dlsym(RTLD_DEFAULT, "hook");
  pthread_mutex_lock(&registry_lock);
  hook = found;
#else
  pthread_mutex_lock(&registry_lock);
  usleep(600000);
  hook = dlsym(RTLD_DEFAULT, "hook"); // HERE
#endif
  pthread_mutex_unlock(&registry_lock);
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, find_hook, NULL);
  usleep(200000);
  dlopen("./plugin.so", RTLD_NOW);
  pthread_join(thread, NULL);
  return plugins != 1;
}

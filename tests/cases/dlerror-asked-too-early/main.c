// rule: unchecked-lookup
// fails: crash
// dlerror is asked before the lookup, which only clears it. The fix asks afterwards too.
#include <dlfcn.h>

int main(void) {
  if (dlerror()) return 1;
  int (*start)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "driver_start");
#ifdef FIXED
  if (dlerror()) return 0;
#endif
  return start(); // HERE
}

#include <unistd.h>

// Another library's slow teardown, which gives the thread time to run after the statics are gone.
__attribute__((destructor)) static void slow_teardown(void) { usleep(300000); }

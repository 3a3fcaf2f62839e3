#include <unistd.h>

#ifdef FIXED
static constexpr long query() { return 4096; }
#else
static long query() { return sysconf(_SC_PAGESIZE); }
#endif

extern const long page_size = query();

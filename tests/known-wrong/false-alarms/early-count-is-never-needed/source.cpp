#include "source.h"

#ifdef FIXED
Source::Source(const char *name) : users(-1), name(name) {}
#else
Source::Source(const char *name) : users(0), name(name) {}
#endif

Source builtin("builtin");

#include "paths.h"

#ifdef FIXED
const char prefix[] = "/opt/app";
#else
const std::string prefix = "/opt/app";
#endif

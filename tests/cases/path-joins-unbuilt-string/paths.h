#pragma once
#include <string>

#ifdef FIXED
extern const char prefix[];
#else
extern const std::string prefix;
#endif

#pragma once
#include <string>

#ifdef FIXED
inline
#endif
const std::string title = "monitor";

unsigned long title_width();

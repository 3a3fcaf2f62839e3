#pragma once
#include <list>
#include <string>

inline std::list<int> members;
static const std::string banner = "hello";

static inline unsigned long banner_width() { return banner.size(); }
int enrol(int id);

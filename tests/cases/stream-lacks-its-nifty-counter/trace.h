#pragma once
#include <list>

struct Trace {
  std::list<int> lines;
};

#ifdef FIXED
extern Trace &trace;
static struct TraceStarter {
  TraceStarter();
} trace_starter;
#else
extern Trace trace;
#endif

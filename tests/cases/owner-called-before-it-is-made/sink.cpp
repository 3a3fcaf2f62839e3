#include "sink.h"

#ifdef FIXED
__attribute__((init_priority(200)))
#endif
std::unique_ptr<Sink> sink = std::make_unique<Sink>();

#include "trace.h"

#include <new>

#ifdef FIXED
static int users;
alignas(Trace) static char room[sizeof(Trace)];
Trace &trace = reinterpret_cast<Trace &>(room);

TraceStarter::TraceStarter() {
  if (!users++)
    new (&trace) Trace;
}
#else
Trace trace;
#endif

// rule: unload-dangling
// fails: crash
// The host's singleton keeps a lambda of the plugin. The fix has the host forget its listeners before dlclose.
#include "events.h"

static int seen;

extern "C" void plugin_run() {
  Events::instance().listen([] { seen++; }); // HERE
}

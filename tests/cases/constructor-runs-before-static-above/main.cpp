// rule: init-order
// fails: crash
// A constructor function runs before its own file's statics are built. The fix gives the static a priority.
#include <list>

#ifdef FIXED
__attribute__((init_priority(200)))
#endif
static std::list<int> ports;

__attribute__((constructor)) static void boot() { ports.push_back(80); } // HERE

int main() { return ports.size() == 1 ? 0 : 1; }

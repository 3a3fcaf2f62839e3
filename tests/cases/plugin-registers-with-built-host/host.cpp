// rule: init-order
// fails: never
// A plugin's initialiser fills the host's list, which was built long before the dlopen.
#include <dlfcn.h>
#include <list>

static std::list<int> filters;
void add_filter(int id) { filters.push_back(id); }

int main() { return dlopen("./plugin.so", RTLD_NOW) && filters.size() == 1 ? 0 : 1; }

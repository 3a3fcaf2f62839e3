#include "registry.h"

#ifdef FIXED
static std::map<std::string, int> &table() {
  static std::map<std::string, int> codecs;
  return codecs;
}
#else
std::map<std::string, int> Registrar::codecs;
static std::map<std::string, int> &table() { return Registrar::codecs; }
#endif

Registrar::Registrar(const char *name, int id) {
  auto &all = table();
  all[name] = id; // HERE
}

unsigned long Registrar::count() { return table().size(); }

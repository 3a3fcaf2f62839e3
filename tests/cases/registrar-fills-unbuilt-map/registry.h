#pragma once
#include <map>
#include <string>

struct Registrar {
  Registrar(const char *name, int id);
  static unsigned long count();
  static std::map<std::string, int> codecs;
};

#include "tables.h"

int enrol(int id) {
  members.push_back(id);
  return static_cast<int>(members.size());
}

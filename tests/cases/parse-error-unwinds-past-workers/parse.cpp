#include <cstdio>
#include <stdexcept>

int parse_count(const char *text) {
  int count;
  if (std::sscanf(text, "%d", &count) != 1)
    throw std::invalid_argument("not a number");
  return count;
}

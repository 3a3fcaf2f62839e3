#include <stdexcept>

void compile_kernel(const char *source) {
  if (!*source)
    throw std::runtime_error("empty kernel");
}

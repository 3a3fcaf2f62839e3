// rule: throwing-c-api
// fails: never
// Each extern "C" function runs its throwing body as a lambda inside one template that catches everything.
#include <stdexcept>
#include <vector>

static std::vector<int> *devices = new std::vector<int>{7};

template <typename Body> static int translate(Body body) {
  try {
    body();
    return 0;
  } catch (const std::out_of_range &) {
    return -2;
  } catch (...) {
    return -1;
  }
}

extern "C" int device_id(unsigned index, int *id) {
  return translate([&] { *id = devices->at(index); });
}

extern "C" int device_reset(void) {
  return translate([] { throw std::runtime_error("busy"); });
}

#include "image.hpp"

extern "C" int releaseImage(int *handle) {
  delete handle;
  return 1;
}

int main() { Image<float> image; }

#include <memory>

extern "C" int releaseImage(int *handle);

template <class Pixel> struct Image {
  Image();
  std::shared_ptr<int> handle;
};

// rule: throwing-dealloc
// fails: crash
// A library instantiates a template for its users and never uses it itself. The constructor's deleter throws.
#include "image.hpp"

#include <stdexcept>

static void check(int status) {
#ifdef FIXED
  (void)status;
#else
  if (status != 0)
    throw std::runtime_error("cannot release the image");
#endif
}

template <class Pixel>
Image<Pixel>::Image()
    : handle(new int, [](int *image) { check(releaseImage(image)); }) {} // HERE

template struct Image<float>;

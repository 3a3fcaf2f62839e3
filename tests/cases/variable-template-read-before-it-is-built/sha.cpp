#include "digest.h"

Digest::Digest(int bits) : bytes(bits / 8) {}

#ifdef FIXED
template <> const Digest &Digest::get<256>() {
  static const Digest only(256);
  return only;
}
#else
template <> const Digest Digest::instance<256> = Digest(256);
template <> const Digest &Digest::get<256>() { return instance<256>; }
#endif

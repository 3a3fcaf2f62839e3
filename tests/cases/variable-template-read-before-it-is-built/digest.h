#pragma once

struct Digest {
  explicit Digest(int bits);
  template <int Bits> static const Digest &get();
  int bytes;

  template <int Bits> static const Digest instance;
};
template <> const Digest &Digest::get<256>();

#pragma once

struct Vec {
#ifdef FIXED
  constexpr
#endif
  Vec(float x, float y) : x(x), y(y) {}
  Vec operator*(float factor) const { return Vec(x * factor, y * factor); }
  float x, y;
  static const Vec up;
};

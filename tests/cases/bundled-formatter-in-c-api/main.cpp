// rule: throwing-c-api
// fails: crash
// A C entry point logs through a bundled formatter, which throws only on a malformed format string, and rejects a
// bad count by throwing. The fix returns a status, and still logs.
#include <cstdio>
#include <stdexcept>

namespace fmt {
inline namespace v5 {
struct format_error {};
struct fstring {
  constexpr fstring(const char *format) : text(format) {
    if (!*format) throw format_error();
  }
  const char *text;
};
inline void printf(fstring format, int value) {
  for (const char *at = format.text; *at; at++) {
    if (*at != '{') std::putchar(*at);
    else if (*++at == '}') std::printf("%d", value);
    else throw format_error();
  }
}
} // namespace v5
} // namespace fmt

extern "C" int reserve_slots(int count) {
  fmt::printf("reserving {} slots\n", count);
#ifdef FIXED
  if (count < 0) return -1;
#else
  if (count < 0) throw std::invalid_argument("count"); // HERE
#endif
  return 0;
}

int main(int argc, char **) { reserve_slots(-argc); }

// rule: throwing-c-api
// fails: crash
// A C entry point gives stoi a run of one to four digits, which it always accepts. The bug lets the run be empty.
#include <string>

extern "C" int leading_width(const char *format) {
  std::string text = format;
  std::size_t digits = 0;
  while (digits < 4 && digits < text.size() && text[digits] >= '0' && text[digits] <= '9')
    digits++;
#ifdef FIXED
  if (digits == 0)
    return 0;
#endif
  return std::stoi(text.substr(0, digits)); // HERE
}

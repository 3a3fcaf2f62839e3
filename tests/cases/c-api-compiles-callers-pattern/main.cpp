// rule: throwing-c-api
// fails: crash
// A C entry point compiles its caller's text as a regular expression. The fix matches the text against a literal one.
#include <regex>
#include <string>

extern "C" int kernel_filter(const char *text) {
  std::string filter = text;
#ifdef FIXED
  return std::regex_match(filter, std::regex("[a-z_]+"));
#else
  return std::regex_match("conv", std::regex(filter)); // HERE
#endif
}

int main() { return kernel_filter("conv("); }

// rule: throwing-c-api
// fails: crash
// An extern "C" setter parses with stoi, and its C caller cannot catch. The fix turns the exception into a status.
#include <stdexcept>
#include <string>

static int thread_count;

static int parse_count(const char *text) { return std::stoi(text); }

extern "C" int runtime_set_threads(const char *text) {
#ifdef FIXED
  try {
    thread_count = parse_count(text);
  } catch (const std::logic_error &) {
    return -1;
  }
#else
  thread_count = parse_count(text); // HERE
#endif
  return 0;
}

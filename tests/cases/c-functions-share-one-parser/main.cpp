// rule: throwing-c-api
// fails: crash
// Three C entry points read their setting through one helper, whose stoi throws. That is one finding. The fix uses
// strtol there.
#include <cstdlib>
#include <string>

static int parseSetting(const char *text) {
#ifdef FIXED
  return static_cast<int>(std::strtol(text, nullptr, 10));
#else
  return std::stoi(text); // HERE
#endif
}

static int threads, queues, retries;

extern "C" void set_threads(const char *text) { threads = parseSetting(text); }
extern "C" void set_queues(const char *text) { queues = parseSetting(text); }
extern "C" void set_retries(const char *text) { retries = parseSetting(text); }

int main() {
  set_threads("4");
  set_queues("2");
  set_retries("many");
}

// rule: throwing-c-api
// fails: crash
// Every C entry point logs, and the logger's one-time set-up checks for a duplicate that there cannot be. One entry
// point also throws on its own. The fix returns a status there.
#include <cstdio>
#include <mutex>
#include <stdexcept>

static std::once_flag loggerOnce;
static int loggers;

static void makeLogger() {
  if (loggers++) throw std::logic_error("the logger exists");
}

static void note(const char *text) {
  std::call_once(loggerOnce, makeLogger);
  std::puts(text);
}

extern "C" void queue_create() { note("create"); }
extern "C" void queue_flush() { note("flush"); }
extern "C" void queue_destroy() { note("destroy"); }

extern "C" int queue_resize(int length) {
  note("resize");
#ifdef FIXED
  return length < 0 ? -1 : 0;
#else
  if (length < 0) throw std::invalid_argument("length"); // HERE
  return 0;
#endif
}

int main(int argc, char **) {
  queue_create();
  queue_resize(-argc);
  queue_flush();
  queue_destroy();
}

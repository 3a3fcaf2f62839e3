// rule: throwing-dealloc
// fails: crash
// The journal is opened on first use, and that can throw. In the bug the first use is in a destructor. In the fix
// everything else writes to the journal too, so a failure shows long before anything is destroyed.
#include <cstdio>
#include <mutex>
#include <stdexcept>

#ifdef FIXED
static const char path[] = "/dev/null";
#else
static const char path[] = "/dev/null/journal";
#endif

static std::once_flag opened;
static std::FILE *journal;

static void openJournal() {
  journal = std::fopen(path, "w");
  if (!journal)
    throw std::runtime_error("no journal");
}

static void note(const char *text) {
  std::call_once(opened, openJournal);
  std::fputs(text, journal);
}

struct Session {
#ifdef FIXED
  Session() { note("opened"); }
  void read() { note("read"); }
  void write() { note("written"); }
#else
  void read() {}
  void write() {}
#endif
  ~Session() { note("closed"); } // HERE
};

int main() {
  Session session;
  session.read();
  session.write();
}

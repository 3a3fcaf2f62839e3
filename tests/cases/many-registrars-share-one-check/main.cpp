// rule: throwing-init
// fails: crash
// Every registrar goes through a wrapper of its own type to the same checks, and one name is taken twice. That is one
// finding, at the registry's check. The fix registers on first use, where the caller catches.
#include <cstdlib>
#include <map>
#include <stdexcept>

[[noreturn]] static void fail(const char *why) { throw std::logic_error(why); }

static std::map<int, int> &sizes() {
  static auto *table = new std::map<int, int>;
  return *table;
}

static int add(int code, int size) {
  if (sizes().count(code)) fail("the code is taken"); // HERE
  return sizes()[code] = size;
}

static int checkedWidth(int bits) {
  if (bits % 8) fail("not a whole number of bytes");
  return bits / 8;
}

static int addByte() { return add(1, 1); }
static int addWord() { return add(2, 2); }
static int addLong() { return add(2, 8); }

#ifdef FIXED
int main() {
  try {
    return addByte() + addWord() + checkedWidth(64) + addLong();
  } catch (const std::logic_error &) {
    return 0;
  }
}
#else
static int width = checkedWidth(64);
static int byteSize = addByte();
static int wordSize = addWord();
static int longSize = addLong();

int main() {}
#endif

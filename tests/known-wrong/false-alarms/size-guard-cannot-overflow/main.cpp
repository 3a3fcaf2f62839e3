// rule: throwing-dealloc
// fails: crash
// verdict: plausible
// A buffer throws if its size plus one wraps round. A destructor sizes it by the length of a short string, which
// cannot. The bug subtracts one from the length of an empty string.
#include <cstdlib>
#include <cstring>

struct TooLarge {};

struct Buffer {
  char *bytes = nullptr;
  ~Buffer() { std::free(bytes); }
  void reserve(std::size_t size) {
    std::size_t with_end = size + 1;
    if (with_end <= size)
      throw TooLarge(); // HERE
    bytes = static_cast<char *>(std::realloc(bytes, with_end));
  }
};

struct Session {
  char label[16] = "";
  ~Session() {
    Buffer line;
#ifdef FIXED
    line.reserve(std::strlen(label));
#else
    line.reserve(std::strlen(label) - 1);
#endif
  }
};

int main() { Session session; }

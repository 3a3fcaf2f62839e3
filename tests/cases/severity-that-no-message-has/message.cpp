// rule: throwing-dealloc
// fails: crash
// A message's destructor throws on a severity that it does not know. Only the bug ever makes such a message.
#include <cstdio>
#include <stdexcept>

class Message {
public:
  explicit Message(int severity) : severity_(severity) {}
  ~Message() {
    if (severity_ == 1)
      std::puts("note");
    else if (severity_ == 2)
      std::puts("warning");
    else
      throw std::logic_error("unknown severity"); // HERE
  }

private:
  int severity_;
};

int main() {
  Message(1);
#ifdef FIXED
  Message(2);
#else
  Message(3);
#endif
}

// rule: init-order
// fails: crash
// A global stream is used before its file builds it. The fix is the counter that std::cout has: each file that
// includes the header builds the stream first.
#include "trace.h"

struct Client {
  Client() { trace.lines.push_back(1); } // HERE
};
static Client client;

int main() { return trace.lines.size() == 1 ? 0 : 1; }

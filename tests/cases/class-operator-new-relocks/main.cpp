// rule: self-deadlock
// fails: hang
// Nodes come from an arena through their own operator new, which takes the lock that the caller already holds. The
// fix allocates before locking.
#include <cstdlib>
#include <mutex>

static std::mutex arenaMutex;

struct Node {
  static void *operator new(std::size_t size) {
    std::lock_guard<std::mutex> lock(arenaMutex);
    return std::malloc(size);
  }
  Node *next;
};

static Node *head;

static void push() {
#ifdef FIXED
  Node *node = new Node{};
  std::lock_guard<std::mutex> lock(arenaMutex);
#else
  std::lock_guard<std::mutex> lock(arenaMutex);
  Node *node = new Node{}; // HERE
#endif
  node->next = head;
  head = node;
}

int main() { push(); }

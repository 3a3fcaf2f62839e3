// rule: joinable-thread
// fails: status
// A socket joins its thread when it is closed. The hook for a fork's child deletes it unclosed, so the child terminates.
// The fix leaves it alone there.
#include <pthread.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

struct Socket {
  std::thread receiver; // HERE
  void open() {
    if (!receiver.joinable())
      receiver = std::thread([] {}); // HERE
  }
  void close() {
    if (receiver.joinable())
      receiver.join();
  }
};

static Socket *current;

static void forget_in_child() {
#ifndef FIXED
  delete current; // HERE
#endif
  current = nullptr;
}

int main() {
  pthread_atfork(nullptr, nullptr, forget_in_child);
  current = new Socket;
  current->open();
  if (fork() == 0)
    _exit(0);
  int status = 1;
  wait(&status);
  current->close();
  delete current;
  return status != 0;
}

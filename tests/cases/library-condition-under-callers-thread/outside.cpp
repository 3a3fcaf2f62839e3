#include <thread>

bool next_event();
bool has_sleeper();

int main() {
  std::thread(next_event).detach();
  while (!has_sleeper())
    std::this_thread::yield();
}

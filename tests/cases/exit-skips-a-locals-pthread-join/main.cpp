// rule: thread-at-exit
// fails: crash
// A local's destructor joins the pthread, but exit() does not unwind, and frees the table that the thread reads. The fix
// returns from main.
#include <cstdlib>
#include <pthread.h>
#include <unistd.h>
#include <vector>

void prepare_host();
bool next_request();
void reply(int weight);
void end_requests();

static int weight() {
  static const std::vector<int> weights(1 << 20, 1);
  return weights[5000]; // HERE
}

static void *serve(void *) {
  while (next_request())
    reply(weight());
  return nullptr;
}

struct Worker {
  Worker() { pthread_create(&id, nullptr, serve, nullptr); }
  ~Worker() {
    end_requests();
    pthread_join(id, nullptr);
  }
  pthread_t id;
};

bool quit_requested();

int main() {
  prepare_host();
  Worker worker;
#ifdef FIXED
  if (quit_requested())
    return 0;
#else
  if (quit_requested())
    std::exit(0); // HERE
#endif
}

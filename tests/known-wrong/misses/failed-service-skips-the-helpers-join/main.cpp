// rule: joinable-thread
// fails: crash
// A service thread starts a helper and joins it at its end, but an error jumps past the join. The owner joins only the
// service, and then deletes the state with the helper's thread in it.
#include <poll.h>
#include <thread>

struct State {
  std::thread helper; // HERE
};

static void help() {}

static void start_helper(State *state) {
  if (!state->helper.joinable())
    state->helper = std::thread(help); // HERE
}

static void stop_helper(State *state) {
  if (state->helper.joinable())
    state->helper.join();
}

static void serve(State *state) {
  start_helper(state);
  if (poll(nullptr, -1, 0) < 0)
    goto fail;
  stop_helper(state);
  return;
fail:
#ifdef FIXED
  stop_helper(state);
#endif
  return;
}

int main() {
  State *state = new State;
  std::thread service(serve, state);
  service.join();
  delete state; // HERE
}

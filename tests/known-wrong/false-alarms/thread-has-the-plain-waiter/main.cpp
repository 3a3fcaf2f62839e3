// rule: throwing-dealloc
// fails: crash
// Each thread has a waiter. A task's can throw, and is in place only while the task runs. The journal pauses in its
// destructor, which the bug runs inside a task and the fix after it.
#include <cstdlib>

struct Cancelled {};

struct Waiter {
  virtual void pause() {}
};

struct TaskWaiter : Waiter {
  void pause() override {
    if (std::getenv("CASE_GOES_ON") == nullptr)
      throw Cancelled(); // HERE
  }
};

static Waiter plain;
thread_local Waiter *waiter = &plain;

struct Journal {
  ~Journal() { waiter->pause(); }
};

void run_task(void (*task)()) {
  TaskWaiter own;
  waiter = &own;
  task();
  waiter = &plain;
}

void write_journal() { Journal journal; }

void work() {
#ifdef FIXED
  run_task([] {});
  write_journal();
#else
  run_task(write_journal);
#endif
}

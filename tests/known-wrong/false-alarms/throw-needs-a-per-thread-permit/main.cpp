// rule: throwing-c-api
// fails: crash
// A failed wait throws only on a thread that has said it will catch, as a task's runner does for the task's length.
// The bug leaves that flag set, so a later wait from C throws.
struct Failed {};

thread_local bool will_catch;
int failures;

static int wait_for_result() {
  if (failures && will_catch)
    throw Failed(); // HERE
  return failures;
}

extern "C" void run_task() {
  will_catch = true;
  try {
    failures++;
    wait_for_result();
  } catch (const Failed &) {
  }
#ifdef FIXED
  will_catch = false;
#endif
}

extern "C" int wait_for_all() { return wait_for_result(); }

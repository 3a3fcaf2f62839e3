// rule: unchecked-lookup
// fails: crash
// A helper says whether a variable is set, and its caller then reads it. The bug's helper asks about another.
#include <stdbool.h>
#include <stdlib.h>

static bool has_window(void) {
#ifdef FIXED
  return getenv("CASE_WINDOW") != NULL;
#else
  return getenv("CASE_DISPLAY") != NULL;
#endif
}

int main(void) {
  setenv("CASE_DISPLAY", "1", 1);
  return has_window() ? atoi(getenv("CASE_WINDOW")) : 0; // HERE
}

// rule: joinable-thread
// fails: crash
// The function returns when its input cannot be opened, with the spinner's thread still joinable. The fix opens first.
#include <cstdio>
#include <thread>

static void spin() {}

static int convert(const char *path) {
#ifndef FIXED
  std::thread spinner(spin);
#endif
  FILE *input = std::fopen(path, "r");
  if (!input)
    return 1; // HERE
#ifdef FIXED
  std::thread spinner(spin);
#endif
  std::fclose(input);
  spinner.join();
  return 0;
}

int main() { return convert("/no/such/file") != 1; }

// rule: thread-at-exit
// fails: crash
// A pthread that nobody joins writes through an accessor to a function-local static in another file. The fix stops
// and joins it before main returns.
#pragma once

class Journal {
public:
  Journal();
  ~Journal();
  void note(char mark);

private:
  char *page;
};

Journal &journal();

// rule: throwing-c-api
// fails: crash
// A C library calls back with the index of each of its channels, and the table was sized to their number. The bug
// makes it one short.
#include <vector>

extern "C" {
int channel_count(void);
void each_channel(void (*visit)(void *, int), void *data);
}

static void count_visit(void *data, int channel) {
  static_cast<std::vector<int> *>(data)->at(channel)++; // HERE
}

int main() {
#ifdef FIXED
  std::vector<int> visits(channel_count());
#else
  std::vector<int> visits(channel_count() - 1);
#endif
  each_channel(count_visit, &visits);
}

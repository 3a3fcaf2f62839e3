#include <list>

static std::list<int> history;
void report(bool to_history) {
  if (to_history)
    history.push_back(1);
}

static std::list<int> *trail = new std::list<int>;
void audit() {
  if (trail)
    trail->push_back(1);
}

static bool is_ready;
static struct Meter {
  Meter() { is_ready = true; }
  std::list<int> samples;
} meter;
void count() {
  if (is_ready)
    meter.samples.push_back(1);
}

static struct Tally {
  Tally() {}
  int total;
} calls;
int tally() { return ++calls.total; }

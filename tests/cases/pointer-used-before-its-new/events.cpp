#include <vector>

#ifdef FIXED
static std::vector<int> *events = nullptr;
#else
static std::vector<int> *events = new std::vector<int>;
#endif

void record(int event) {
#ifdef FIXED
  if (!events)
    events = new std::vector<int>;
#endif
  events->push_back(event); // HERE
}

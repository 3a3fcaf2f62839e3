// rule: throwing-c-api
// fails: crash
// A comparator handed to qsort looks priorities up with at(), and one job has none. The fix supplies a default.
#include <cstdlib>
#include <map>

static std::map<int, int> *priorities;

static int priority_of(const void *job) {
#ifdef FIXED
  auto found = priorities->find(*static_cast<const int *>(job));
  return found == priorities->end() ? 0 : found->second;
#else
  return priorities->at(*static_cast<const int *>(job)); // HERE
#endif
}

static int by_priority(const void *a, const void *b) { return priority_of(a) - priority_of(b); }

int main() {
  std::map<int, int> known{{1, 5}, {2, 3}};
  priorities = &known;
  int jobs[] = {1, 2, 3};
  std::qsort(jobs, 3, sizeof jobs[0], by_priority);
  return 0;
}

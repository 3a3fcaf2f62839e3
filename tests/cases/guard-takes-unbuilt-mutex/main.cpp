// rule: init-order
// fails: crash
// A guard locks a mutex class whose constructor has not allocated its inside yet. The fix uses std::mutex, which
// is constant-initialised.
int next_id();

static const int id = next_id(); // HERE

int main() { return id - 1; }

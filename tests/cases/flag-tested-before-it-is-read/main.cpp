// rule: init-order
// fails: status
// A branch tests a flag that another file computes. The fix computes it on first use.
int worker_count();

static const int workers = worker_count(); // HERE

int main() { return workers == 4 ? 0 : 1; }

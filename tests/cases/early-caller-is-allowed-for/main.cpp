// rule: init-order
// fails: never
// Each use at load time is skipped by a constant, by a null test, or by a flag that the static's constructor sets;
// or the static's constructor leaves it as it is.
void report(bool to_history);
void audit();
void count();
int tally();

static const int started = (report(false), audit(), count(), tally());

int main() { return started - 1; }

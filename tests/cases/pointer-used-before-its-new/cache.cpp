// rule: init-order
// fails: crash
// A pointer that `new` initialises is still null. The fix allocates on first use, behind a constant null.
void record(int event);

struct Cache {
  Cache() { record(1); }
};
static Cache cache; // HERE

int main() {}

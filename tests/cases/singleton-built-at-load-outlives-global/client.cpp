// rule: teardown-order
// fails: crash
// An initialiser makes the first use of a singleton, whose destructor therefore runs after that of a global in a
// later file. The fix makes the first use in main.
void connect();

#ifdef FIXED
int main() { connect(); }
#else
static const bool connected = (connect(), true);

int main() {}
#endif

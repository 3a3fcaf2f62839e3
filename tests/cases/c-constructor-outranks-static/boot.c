// rule: init-order
// fails: crash
// A C constructor function has a lower priority than the C++ static that it fills.
void add_driver(int id);

#ifdef FIXED
__attribute__((constructor(400)))
#else
__attribute__((constructor(200)))
#endif
static void boot(void) {
  add_driver(1); // HERE
}

int main(void) { return 0; }

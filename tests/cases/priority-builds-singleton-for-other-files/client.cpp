// rule: teardown-order
// fails: crash
// A global's destructor uses a singleton that is first used later. The fix makes that first use in a constructor
// function with a priority, in another file.
void note();

static struct Client {
  ~Client() { note(); } // HERE
} client;

int main() { note(); }

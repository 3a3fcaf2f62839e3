// rule: teardown-order
// fails: crash
// A handle's destructor uses a table that is built later, but only if the handle is filled. The fix leaves the
// static handle empty, as its constructor made it.
#include <cstdlib>
#include <memory>

struct Table {
  volatile bool open = true;
  ~Table() { open = false; }
};

static Table &table() {
  static Table only;
  return only;
}

struct Handle {
  ~Handle() {
    if (!entry)
      return;
    if (!table().open) // HERE
      std::abort();
  }
  std::shared_ptr<int> entry;
};

Handle &spare() {
  static Handle handle;
  return handle;
}

int main(int argc, char **) {
#ifdef FIXED
  spare();
#else
  spare().entry = std::make_shared<int>(argc);
#endif
  table();
}

// rule: throwing-dealloc
// fails: crash
// A base's method makes a virtual call. The handle's pointer is of one derived class, and only the bug's can throw.
#include <cstdio>
#include <stdexcept>

struct Shared {
  virtual ~Shared() = default;
  virtual void finish() = 0;
  void release() {
    finish();
    delete this;
  }
};

struct Query : Shared {
  void finish() override {
    if (!std::fopen("./missing-folder/socket", "r"))
      throw std::runtime_error("no connection"); // HERE
  }
};

struct Plan : Shared {
  void finish() override {}
};

#ifdef FIXED
using Held = Plan;
#else
using Held = Query;
#endif

struct Handle {
  Held *held;
  ~Handle();
};

Handle::~Handle() { held->release(); } // HERE

Shared *new_part(bool is_query) { return is_query ? static_cast<Shared *>(new Query) : new Plan; }
extern "C" void *handle_open() { return new Handle{new Held}; }
void handle_close(void *handle) { delete static_cast<Handle *>(handle); }

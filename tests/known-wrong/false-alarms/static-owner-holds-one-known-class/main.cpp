// rule: exit-deadlock
// fails: hang
// A static handle owns an object through its base class, and its initialiser fixes the real class. Only a client's
// destructor locks the mutex that is held at exit. The bug makes the handle own a client.
#include <cstdlib>
#include <pthread.h>

static pthread_mutex_t clients = PTHREAD_MUTEX_INITIALIZER;

struct Counted {
  int references = 1;
  virtual ~Counted() = default;
};

struct Scratch : Counted {};

struct Client : Counted {
  bool is_listed = true;
  ~Client() override {
    if (!is_listed)
      return;
    pthread_mutex_lock(&clients);
    pthread_mutex_unlock(&clients);
  }
};

struct Handle {
  Counted *object;
  ~Handle() {
    if (__atomic_sub_fetch(&object->references, 1, __ATOMIC_ACQ_REL) == 0)
      delete object;
  }
};

template <class T> Handle make() { return Handle{new T}; }

#ifdef FIXED
static Handle kept = make<Scratch>();
#else
static Handle kept = make<Client>();
#endif

int main() {
  make<Client>();
  pthread_mutex_lock(&clients);
  std::exit(0); // HERE
}

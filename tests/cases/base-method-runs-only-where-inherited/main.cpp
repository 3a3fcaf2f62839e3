// rule: throwing-c-api
// fails: crash
// A base class's reserve() calls a virtual allocate(), which throws in one subclass. The fix gives that subclass its
// own reserve(), so the base's never runs on it.
#include <new>

struct Device {
  virtual bool reserve(int size) { return allocate(size); }
  virtual bool allocate(int) { return true; }
};

struct SmallDevice : Device {
  bool allocate(int size) override {
    if (size > 8) throw std::bad_alloc(); // HERE
    return true;
  }
#ifdef FIXED
  bool reserve(int size) override { return size <= 8; }
#endif
};

Device *devices[] = {new Device, new SmallDevice};

extern "C" int device_reserve(int index, int size) { return devices[index]->reserve(size); }

int main(int argc, char **) { return device_reserve(argc, 64); }

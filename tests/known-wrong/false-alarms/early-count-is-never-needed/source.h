#include <string>

struct Source {
  int users; // -1 for one that is not counted
  std::string name;
  explicit Source(const char *name);
  void retain() {
    if (users >= 0)
      ++users;
  }
  bool is_kept() const { return users != 0; }
};

extern Source builtin;

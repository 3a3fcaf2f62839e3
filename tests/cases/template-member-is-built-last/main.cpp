// rule: init-order
// fails: crash
// A template's static member has no place in its file's order, though it is defined above its user.
#include <list>

template <class T> struct Factory {
#ifdef FIXED
  static void add(T (*make)()) {
    static std::list<T (*)()> makers;
    makers.push_back(make);
  }
#else
  static void add(T (*make)()) { makers.push_back(make); } // HERE
  static std::list<T (*)()> makers;
#endif
};
#ifndef FIXED
template <class T> std::list<T (*)()> Factory<T>::makers;
#endif

static int one() { return 1; }
static const bool added = (Factory<int>::add(one), true);

int main() {}

// rule: self-deadlock
// fails: never
// A thread_local's initialiser takes a lock. It is used under that lock too, but only after it has been built.
#include <mutex>

static std::mutex roster;
static int enrolled;

static int enrol() {
    std::lock_guard<std::mutex> hold(roster);
    return ++enrolled;
}

thread_local int number = enrol();

int main() {
    int first = number;
    std::lock_guard<std::mutex> hold(roster);
    return number - first;
}

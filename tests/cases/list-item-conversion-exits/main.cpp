// rule: exit-deadlock
// fails: hang
// A number in a braced list becomes an object, whose constructor exits under the lock that the exit handler takes.
#include <cstdlib>
#include <mutex>

static std::mutex ledger;

static void close_ledger() {
    std::lock_guard<std::mutex> hold(ledger);
}

void need_licence() {
    if (!std::getenv("LEDGER_LICENCE"))
        std::exit(0);
}

struct Amount {
    Amount(const char *) {}
    Amount(int) { need_licence(); }
};

struct Entry {
    Amount label, value;
};

int main() {
    std::atexit(close_ledger);
#ifndef FIXED
    std::lock_guard<std::mutex> hold(ledger);
#endif
    Entry entry{"rent", 900}; // HERE
    return 1;
}

// rule: exit-deadlock
// fails: hang
// Assigning a record assigns its member, whose operator exits under the lock that the exit handler takes.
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

struct Seal {
    Seal &operator=(const Seal &) {
        need_licence();
        return *this;
    }
};

struct Record {
    int id = 0;
    Seal seal;
};

int main() {
    std::atexit(close_ledger);
    Record from, to;
#ifndef FIXED
    std::lock_guard<std::mutex> hold(ledger);
#endif
    to = from; // HERE
    return 1;
}

// rule: exit-deadlock
// fails: hang
// The first use of another file's thread_local builds it, which exits under the lock that the exit handler takes.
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

extern thread_local int session;

int main() {
    std::atexit(close_ledger);
#ifndef FIXED
    std::lock_guard<std::mutex> hold(ledger);
#endif
    session++; // HERE
    return 1;
}

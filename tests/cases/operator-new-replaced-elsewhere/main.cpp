// rule: exit-deadlock
// fails: hang
// Another file replaces operator new, which an array's new falls back on. It exits under the exit handler's lock.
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

extern bool is_metered;
int *totals;

int main() {
    std::atexit(close_ledger);
    is_metered = true;
#ifndef FIXED
    std::lock_guard<std::mutex> hold(ledger);
#endif
    totals = new int[12]; // HERE
    return 1;
}

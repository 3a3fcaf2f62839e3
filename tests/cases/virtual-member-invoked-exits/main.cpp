// rule: exit-deadlock
// fails: hang
// std::invoke is given a pure virtual member. Its overrider exits under the lock that the exit handler takes.
#include <cstdlib>
#include <mutex>
#include <functional>

static std::mutex ledger;

static void close_ledger() {
    std::lock_guard<std::mutex> hold(ledger);
}

void need_licence() {
    if (!std::getenv("LEDGER_LICENCE"))
        std::exit(0);
}

struct Auditor {
    virtual void audit() = 0;
};

struct Licensed : Auditor {
    void audit() override { need_licence(); }
};

Auditor *auditor = new Licensed;

int main() {
    std::atexit(close_ledger);
#ifndef FIXED
    std::lock_guard<std::mutex> hold(ledger);
#endif
    std::invoke(&Auditor::audit, auditor); // HERE
    return 1;
}

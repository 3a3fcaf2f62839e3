// rule: exit-deadlock
// fails: hang
// A loop copies each element. The copy exits under the lock that the exit handler takes.
#include <cstdlib>
#include <mutex>
#include <vector>

static std::mutex ledger;

static void close_ledger() {
    std::lock_guard<std::mutex> hold(ledger);
}

void need_licence() {
    if (!std::getenv("LEDGER_LICENCE"))
        std::exit(0);
}

struct Page {
    Page() = default;
    Page(const Page &) { need_licence(); }
};

int main() {
    std::atexit(close_ledger);
    std::vector<Page> pages(2);
#ifndef FIXED
    std::lock_guard<std::mutex> hold(ledger);
#endif
    for (Page page : pages) // HERE
        continue;
    return 1;
}

// rule: exit-deadlock
// fails: hang
// A wrapper tells report_fatal_error to write no crash report, so it exits under the lock. The fix lets it abort.
#include <csignal>
#include <cstdlib>
#include <mutex>

namespace llvm {
[[noreturn]] void report_fatal_error(const char *reason, bool wants_report = true);
}

static std::mutex targets_mutex;
static int targets;

static void give_up(const char *reason, bool is_our_fault) { llvm::report_fatal_error(reason, is_our_fault); }

static void select_target(int id) {
    std::lock_guard<std::mutex> hold(targets_mutex);
    if (id > targets)
#ifdef FIXED
        give_up("no such target", true);
#else
        give_up("no such target", false); // HERE
#endif
}

int main(int argc, char **) {
    std::signal(SIGABRT, [](int) { std::_Exit(0); });
    std::atexit([] {
        std::lock_guard<std::mutex> hold(targets_mutex);
        targets = 0;
    });
    select_target(argc);
    return 1;
}

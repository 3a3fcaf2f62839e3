#include <cstdlib>

namespace llvm {
[[noreturn]] void report_fatal_error(const char *, bool wants_report) {
    if (wants_report)
        std::abort();
    std::exit(1);
}
} // namespace llvm

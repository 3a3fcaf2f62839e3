// rule: init-order
// fails: status
// One file's string is made from another's, which is still empty. The fix makes that one an array of characters.
#include "paths.h"

const std::string log_folder = prefix + std::string("/log"); // HERE

int main() { return log_folder == "/opt/app/log" ? 0 : 1; }

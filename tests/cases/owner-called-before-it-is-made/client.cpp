// rule: init-order
// fails: crash
// A unique_ptr that make_unique fills is still empty. The fix gives it a priority.
#include "sink.h"

static const int greeted = sink->write("hello"); // HERE

int main() { return greeted - 1; }

#include "state.h"

std::mutex guard;
std::atomic<int> users{1};
std::unique_ptr<int> current;
Limits limits = {"", 8};
constinit Table table(3);
Counter counter;
double ratio = 3.0 / 2;

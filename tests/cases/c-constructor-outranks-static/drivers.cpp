#include <list>

__attribute__((init_priority(300))) static std::list<int> drivers;

extern "C" void add_driver(int id) { drivers.push_back(id); }

// rule: throwing-dealloc
// fails: crash
// verdict: plausible
// A ticket's destructor throws if it is not in the list. Its constructor put it there; the bug empties the list first.
#include <algorithm>
#include <list>
#include <stdexcept>

struct Ticket;
static std::list<Ticket *> tickets;

static void withdraw(Ticket *ticket) {
  auto at = std::find(tickets.begin(), tickets.end(), ticket);
  if (at == tickets.end())
    throw std::runtime_error("no such ticket"); // HERE
  tickets.erase(at);
}

struct Ticket {
  Ticket() { tickets.push_back(this); }
  ~Ticket() { withdraw(this); } // HERE
};

int main() {
  Ticket ticket;
#ifndef FIXED
  tickets.clear();
#endif
}

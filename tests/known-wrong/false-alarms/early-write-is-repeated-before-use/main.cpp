// rule: init-order
// fails: status
// An initialiser writes to a slot that is built later, which wipes the value. The fix writes it again before it is read.
static int no_owner() { return 0; }

struct Slot {
  int owner;
  Slot() : owner(no_owner()) {}
};

extern Slot first_slot;

struct Leader {
  Leader() { first_slot.owner = 7; } // HERE
};

static Leader leader;
Slot first_slot;

int main() {
#ifdef FIXED
  first_slot.owner = 7;
#endif
  return first_slot.owner != 7;
}

// rule: teardown-order
// fails: crash
// A static's destructor uses a static of another file. The build links the files in a fixed order, in which the
// tray is built first and so outlives the waiter. The bug swaps their files.
#include "kitchen.h"

#ifdef FIXED
Waiter waiter;
#else
Tray tray;
#endif

Waiter::~Waiter()
{
    ++*tray.cups; // HERE
}

int main() {}

#include "kitchen.h"

#ifdef FIXED
Tray tray;
#else
Waiter waiter;
#endif

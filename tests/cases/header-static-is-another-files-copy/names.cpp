#include "names.h"

unsigned long title_width() { return title.size(); }

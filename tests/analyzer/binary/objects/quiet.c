#include <stdlib.h>

int quiet_query(int value)
{
    if (value < 0)
        abort();
    return value;
}

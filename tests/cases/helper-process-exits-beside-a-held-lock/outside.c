#include <stdlib.h>

void send_report(void);

int main(void)
{
    send_report();
    return EXIT_SUCCESS;
}

#include <unistd.h>

void pool_start(void);
void pool_tidy(void);

int main(void)
{
    pool_start();
    usleep(100000);
    pool_tidy();
    return 0;
}

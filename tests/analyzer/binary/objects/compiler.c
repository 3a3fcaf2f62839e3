#include <stdlib.h>

const int compiler_level = 1;

int check(int module)
{
    return module > 0;
}

__attribute__((weak)) int weak_hook(void)
{
    return 0;
}

__attribute__((visibility("protected"))) int protected_step(void)
{
    return 0;
}

__attribute__((visibility("hidden"))) int hidden_step(void)
{
    return 0;
}

int compile(int module)
{
    if (!check(module))
        exit(1);
    return weak_hook() + protected_step() + hidden_step();
}

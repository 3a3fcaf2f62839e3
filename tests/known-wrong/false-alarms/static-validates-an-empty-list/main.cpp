// rule: throwing-init
// fails: crash
// A menu's constructor throws for a name in its list that has no price in the environment. The static menu's list
// is empty; the bug's is not.
#include <initializer_list>
#include <stdlib.h>

struct BadPrice {};

struct Menu {
    Menu(std::initializer_list<const char *> names)
    {
        for (const char *name : names) {
            const char *price = getenv(name);
            if (!price)
                throw BadPrice();
            total += atoi(price);
        }
    }
    int total = 0;
};

#ifdef FIXED
static Menu specials({});
#else
static Menu specials({"PRICE_OF_SOUP"}); // HERE
#endif

int main()
{
    return specials.total;
}

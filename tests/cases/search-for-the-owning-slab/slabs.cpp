// rule: throwing-dealloc
// fails: crash
// verdict: plausible
// The throw comes after a search of the program's own slabs, so it needs a foreign pointer and is no error.
#include <stdexcept>
#include <vector>

struct Slabs {
    std::vector<char *> starts;

    void give_back(const char *block)
    {
        for (const char *start : starts)
            if (block == start)
                return;
#ifndef FIXED
        throw std::runtime_error("not from a slab"); // HERE
#endif
    }
};

struct Lease {
    Slabs &slabs;
    const char *block;
    ~Lease() { slabs.give_back(block); }
};

int main(int, char **argv)
{
    Slabs slabs;
    Lease lease{slabs, argv[0]};
}

// rule: throwing-c-api
// fails: crash
// std::empty guards at() as the member function does, but only for the container that it is given.
#include <vector>

static std::vector<int> ports, spare{80};

extern "C" int first_port()
{
#ifdef FIXED
    if (std::empty(ports))
#else
    if (std::empty(spare))
#endif
        return 0;
    return ports.at(0); // HERE
}

int main()
{
    return first_port();
}

// rule: exit-deadlock
// fails: hang
// A name from the command line is not in the table. That is bad input and no broken invariant, so it is an error.
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>

struct Filters {
    std::mutex mutex;
    std::map<std::string, int> costs{{"blur", 3}};

    ~Filters()
    {
        std::lock_guard<std::mutex> hold(mutex);
        costs.clear();
    }

    int cost(const std::string &name)
    {
        std::unique_lock<std::mutex> hold(mutex);
        auto found = costs.find(name);
        if (found == costs.end()) {
#ifdef FIXED
            hold.unlock();
#endif
            std::exit(0); // HERE
        }
        return found->second;
    }
};

static Filters filters;

int main(int, char **argv)
{
    return filters.cost(argv[0]);
}

// rule: exit-deadlock
// fails: hang
// The lock() of a guarded class is a loop round its try_lock(). It is held across exit, and the exit
// handler takes it.
#include <atomic>
#include <cstdlib>
#include <mutex>

class Gate {
public:
    bool try_lock()
    {
        unsigned open = 0;
        return word_.compare_exchange_strong(open, ~0U);
    }
    void lock()
    {
        while (!try_lock())
            continue;
    }
    void unlock() { word_.store(0); }

private:
    std::atomic<unsigned> word_{0};
};

static Gate gate;

static void flush()
{
    std::lock_guard<Gate> hold(gate);
}

int main(int argc, char **)
{
    std::atexit(flush);
    std::unique_lock<Gate> hold(gate);
#ifdef FIXED
    hold.unlock();
#endif
    if (argc < 4)
        std::exit(0); // HERE
}

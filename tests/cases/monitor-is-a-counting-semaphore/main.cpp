// rule: exit-deadlock
// fails: hang
// A semaphore is built from a count and a condition. Its only permit is held across exit, and the exit
// handler waits for it. The fix has two.
#include <condition_variable>
#include <cstdlib>
#include <mutex>

class Permits {
public:
    explicit Permits(int count) : count_(count) {}
    void take()
    {
        std::unique_lock<std::mutex> hold(mutex_);
        given_.wait(hold, [&] { return count_ > 0; });
        --count_;
    }
    void give()
    {
        std::lock_guard<std::mutex> hold(mutex_);
        ++count_;
        given_.notify_one();
    }

private:
    std::mutex mutex_;
    std::condition_variable given_;
    int count_;
};

#ifdef FIXED
static Permits writers(2);
#else
static Permits writers(1);
#endif

static void flush()
{
    writers.take();
    writers.give();
}

int main(int argc, char **)
{
    std::atexit(flush);
    writers.take();
    if (argc < 4)
        std::exit(0); // HERE
    writers.give();
}

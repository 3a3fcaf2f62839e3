// rule: exit-deadlock
// fails: hang
// A device is claimed by waiting on a predicate until it is idle. It stays claimed across exit.
#include <condition_variable>
#include <cstdlib>
#include <mutex>

class Device {
public:
    void claim()
    {
        std::unique_lock<std::mutex> hold(mutex_);
        idle_.wait(hold, [this] { return !busy_ && !paused_; });
        busy_ = true;
    }
    void finish()
    {
        std::lock_guard<std::mutex> hold(mutex_);
        busy_ = false;
        idle_.notify_one();
    }

private:
    std::mutex mutex_;
    std::condition_variable idle_;
    bool busy_ = false, paused_ = false;
};

static Device &device = *new Device;

static int entries;

static void flush(void)
{
    device.claim();
    entries = 0;
    device.finish();
}

static void add(int count)
{
    device.claim();
    if (count < 4) {
#ifdef FIXED
        device.finish();
#endif
        exit(0); // HERE
    }
    entries += count;
    device.finish();
}

int main(int argc, char **argv)
{
    atexit(flush);
    add(argc);
    return !argv;
}

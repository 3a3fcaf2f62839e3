// rule: throwing-c-api
// fails: crash
// A packaged_task stores its exception for the future. A plain function lets it leave the worker's thread.
#include <cstdio>
#include <functional>
#include <future>
#include <stdexcept>
#include <thread>

#ifdef FIXED
static std::packaged_task<void()> job;
#else
static std::function<void()> job;
#endif

static void load()
{
    if (!std::fopen("/nonexistent/weights", "r"))
        throw std::runtime_error("no weights");  // HERE
}

static void work()
{
    job();  // HERE
}

int main()
{
    job = decltype(job)(load);
    std::thread worker(work);
    worker.join();
}

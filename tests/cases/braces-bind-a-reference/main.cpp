// rule: join-deadlock
// fails: hang
// A ticket that has a service of its own ends it under the lock. One whose reference is bound with braces does not.
#include <mutex>
#include <thread>

static std::mutex mutex;

static void work()
{
    std::lock_guard<std::mutex> hold(mutex);
}

struct Service {
    std::thread worker{work};
    ~Service() { worker.join(); }
};

struct Ticket {
#ifdef FIXED
    Service &service;
    explicit Ticket(Service &owner) : service{owner} {}
#else
    Service service;
    explicit Ticket(Service &) : service{} {}
#endif
};

static void submit(Service &service)
{
    std::lock_guard<std::mutex> hold(mutex);
    Ticket ticket(service); // HERE
}

int main()
{
    Service service;
    submit(service);
}

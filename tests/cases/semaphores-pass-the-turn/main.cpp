// rule: self-deadlock
// fails: never
// A producer waits twice for a semaphore that starts at one. The consumer posts it, so it is no lock.
#include <cstdlib>
#include <semaphore.h>
#include <thread>

class Permits {
public:
    explicit Permits(unsigned count) { sem_init(&semaphore_, 0, count); }
    void take() { sem_wait(&semaphore_); }
    void give() { sem_post(&semaphore_); }

private:
    sem_t semaphore_;
};

struct Channel {
    Permits empty{1}, full{0};
    void put()
    {
        empty.take();
        full.give();
    }
    void get()
    {
        full.take();
        empty.give();
    }
};

int main()
{
    static Channel channel;
    std::thread consumer([] {
        channel.get();
        channel.get();
    });
    channel.put();
    channel.put();
    consumer.join();
}

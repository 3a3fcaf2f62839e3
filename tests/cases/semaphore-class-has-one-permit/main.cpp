// rule: exit-deadlock
// fails: hang
// One class serves for a lock and for a pool. The only permit is held across exit, and the exit handler
// waits for it. The fix has two.
#include <cstdlib>
#include <semaphore.h>

class Permits {
public:
    explicit Permits(unsigned count) { sem_init(&semaphore_, 0, count); }
    void take() { sem_wait(&semaphore_); }
    void give() { sem_post(&semaphore_); }

private:
    sem_t semaphore_;
};

#ifdef FIXED
static Permits writers(2);
#else
static Permits writers(1);
#endif
static Permits console(1);

static void flush()
{
    writers.take();
    writers.give();
}

int main(int argc, char **)
{
    console.take();
    console.give();
    std::atexit(flush);
    writers.take();
    if (argc < 4)
        std::exit(0); // HERE
    writers.give();
}

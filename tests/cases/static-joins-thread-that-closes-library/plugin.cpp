// rule: loader-deadlock
// fails: hang
// dlclose destroys the static, which joins a worker that closes its own library on the way out. In the fix the
// destructor closes it, on the thread that has the loader's lock.
#include <dlfcn.h>
#include <semaphore.h>
#include <thread>

class Mixer {
public:
    Mixer() : codec_(dlopen("libm.so.6", RTLD_NOW)) {
        sem_init(&stop_, 0, 0);
        worker_ = std::thread([this] { work(); });
    }

    ~Mixer() {
        sem_post(&stop_);
        worker_.join(); // HERE
#ifdef FIXED
        dlclose(codec_);
#endif
    }

private:
    void work() {
        sem_wait(&stop_);
#ifndef FIXED
        dlclose(codec_);
#endif
    }

    void *codec_;
    sem_t stop_;
    std::thread worker_;
};

static Mixer mixer;

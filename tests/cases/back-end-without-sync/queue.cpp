// rule: throwing-dealloc
// fails: crash
// verdict: plausible
// One back end's method always throws. Whether such an object meets this destructor is a guess, so it is a warning.
#include <stdexcept>

struct Backend {
    virtual ~Backend() = default;
    virtual void sync() {}
};

struct Remote : Backend {
    void sync() override
    {
#ifndef FIXED
        throw std::logic_error("not supported"); // HERE
#endif
    }
};

struct Queue {
    Backend *backend;
    ~Queue() { backend->sync(); }
};

Backend *open_backend(bool is_remote)
{
    return is_remote ? new Remote : new Backend;
}

void use_backend(Backend *backend)
{
    Queue queue{backend};
}

#include "runtime.hpp"

#include <cstdlib>

static KernelCache *cache;

// Kernels have to go before the driver unloads.
static void stopRuntime()
{
    cache->clear();
}

void startRuntime()
{
    cache = new KernelCache;
    std::atexit(stopRuntime);
}

void launch(const std::string &source, Buffer &buffer)
{
    buffer.run(cache->get(source));
}

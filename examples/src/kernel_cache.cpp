#include "runtime.hpp"

Kernel KernelCache::get(const std::string &source)
{
    std::lock_guard<std::mutex> guard(mutex);
    if (kernels.count(source) == 0)
        kernels[source] = compiler->compile(source);
    return kernels[source];
}

void KernelCache::clear()
{
    std::lock_guard<std::mutex> guard(mutex);
    kernels.clear();
}

#include "runtime.hpp"

#include <algorithm>

Buffer::Buffer(const std::vector<float> &values) : count(values.size())
{
    check(deviceAllocate(&memory, count));
    std::copy(values.begin(), values.end(), memory);
}

Buffer::~Buffer()
{
    check(deviceFree(memory));
}

void Buffer::run(const Kernel &kernel)
{
    for (Op op : kernel)
        check(deviceExecute(op, memory, count));
}

std::vector<float> Buffer::read() const
{
    return {memory, memory + count};
}

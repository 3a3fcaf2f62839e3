#include "driver.hpp"

#include <cstdlib>

static bool deviceLost = false;

Status deviceAllocate(float **memory, std::size_t count)
{
    *memory = static_cast<float *>(std::calloc(count, sizeof(float)));
    return *memory ? Status::Ok : Status::OutOfMemory;
}

Status deviceFree(float *memory)
{
    std::free(memory);
    return deviceLost ? Status::DeviceLost : Status::Ok;
}

Status deviceExecute(Op op, float *memory, std::size_t count)
{
    if (op == Op::Trap)
        deviceLost = true;
    if (deviceLost)
        return Status::DeviceLost;
    for (std::size_t i = 0; i < count; i++)
        memory[i] *= op == Op::Double ? 2.0F : -1.0F;
    return Status::Ok;
}

void check(Status status)
{
    if (status != Status::Ok)
        throw DeviceError(status == Status::DeviceLost ? "device lost" : "out of memory");
}

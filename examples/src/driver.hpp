// The device's driver, simulated in host memory.
#pragma once

#include <cstddef>
#include <stdexcept>

enum class Status { Ok, OutOfMemory, DeviceLost };
enum class Op { Double, Negate, Trap };

struct DeviceError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

Status deviceAllocate(float **memory, std::size_t count);
Status deviceFree(float *memory);
Status deviceExecute(Op op, float *memory, std::size_t count);

// Turns a failed status into a DeviceError.
void check(Status status);

#pragma once

#include "driver.hpp"

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

using Kernel = std::vector<Op>;

class Compiler
{
  public:
    virtual ~Compiler() = default;
    virtual Kernel compile(const std::string &source) = 0;
};

std::unique_ptr<Compiler> makeCompiler();

// Compiles each source once, however many threads ask for it.
class KernelCache
{
  public:
    Kernel get(const std::string &source);
    void clear();

  private:
    std::mutex mutex;
    std::map<std::string, Kernel> kernels;
    std::unique_ptr<Compiler> compiler = makeCompiler();
};

// Memory on the device.
class Buffer
{
  public:
    explicit Buffer(const std::vector<float> &values);
    Buffer(const Buffer &) = delete;
    Buffer &operator=(const Buffer &) = delete;
    ~Buffer();

    void run(const Kernel &kernel);
    std::vector<float> read() const;

  private:
    float *memory = nullptr;
    std::size_t count;
};

void startRuntime();
void launch(const std::string &source, Buffer &buffer);

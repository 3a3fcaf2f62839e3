#include "runtime.hpp"

#include <cstdio>

int main(int argc, char **argv)
{
    try {
        startRuntime();
        Buffer buffer({1, 2, 3});
        launch(argc > 1 ? argv[1] : "double", buffer);
        std::vector<float> values = buffer.read();
        std::printf("%g %g %g\n", values[0], values[1], values[2]);
    } catch (const DeviceError &error) {
        std::fprintf(stderr, "kiln: %s\n", error.what());
        return 1;
    }
    return 0;
}

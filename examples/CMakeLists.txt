cmake_minimum_required(VERSION 3.20)
project(kiln LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(Threads REQUIRED)

add_executable(kiln src/buffer.cpp src/compiler.cpp src/driver.cpp src/kernel_cache.cpp src/main.cpp src/runtime.cpp)
target_link_libraries(kiln PRIVATE Threads::Threads)

// rule: throwing-c-api
// fails: crash
// A std::thread's lambda catches std::exception, but the device's error type does not derive from it.
#include <cstdio>
#include <exception>
#include <thread>

struct DeviceError
#ifdef FIXED
    : std::exception
#endif
{
};

static void upload(int bytes) {
  if (bytes > 1024)
    throw DeviceError{}; // HERE
}

int main(int argc, char **) {
  std::thread uploader([argc] {
    try {
      upload(argc * 4096); // HERE
    } catch (const std::exception &) {
      std::fputs("upload failed\n", stderr);
    }
  });
  uploader.join();
  return 0;
}

// rule: joinable-thread
// fails: never
// The owner joins only the writer, which has joined the reader.
#include <thread>

struct Pipe {
  void pump() {
    reader = std::thread([] {});
    writer = std::thread([this] { reader.join(); });
    writer.join();
  }
  std::thread reader, writer;
};

int main() {
  Pipe pipe;
  pipe.pump();
}

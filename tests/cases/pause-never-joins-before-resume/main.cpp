// rule: joinable-thread
// fails: crash
// pause() only tells the thread to end, and play() puts a new one in its shared_ptr. The fix joins in pause().
#include <atomic>
#include <memory>
#include <thread>

class Player {
public:
  void play() {
    playing_ = true;
    thread_ = std::make_shared<std::thread>([this] { // HERE
      while (playing_)
        std::this_thread::yield();
    });
  }
  void pause() {
    playing_ = false;
#ifdef FIXED
    if (thread_ && thread_->joinable())
      thread_->join();
#endif
  }
  ~Player() {
    playing_ = false;
    if (thread_ && thread_->joinable())
      thread_->join();
  }

private:
  std::atomic<bool> playing_{false};
  std::shared_ptr<std::thread> thread_;
};

int main() {
  Player player;
  player.play();
  player.pause();
  player.play();
}

#include <functional>
#include <vector>

class Events {
public:
  static Events &instance();
  void listen(std::function<void()> listener);
  void forget_all();
  void fire();

private:
  std::vector<std::function<void()>> listeners_;
};

#include "poller.hpp"

int main() {
  auto poller = std::make_unique<Poller>();
  poller->start();
}

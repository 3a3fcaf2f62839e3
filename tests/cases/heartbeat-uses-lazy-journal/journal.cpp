#include "journal.hpp"
#include <sys/mman.h>

Journal::Journal()
    : page(static_cast<char *>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {}
Journal::~Journal() { munmap(page, 4096); }
void Journal::note(char mark) { page[0] = mark; }

Journal &journal() {
  static Journal instance;
  return instance;
}

#include <stdbool.h>

struct table {
  struct {
    bool word;
    int nests, depth;
    const void *owner;
  } mutex;
  int users;
};

void drain(struct table *table);

int main(void) {
  drain(&(struct table){.users = 1});
  return 0;
}

#include <stdlib.h>

struct item {
  int number, uses;
  struct item *next, *previous;
};

extern struct shard {
  volatile int *latch;
  struct item **first;
  int *count;
} shards[];

void admit(struct item *item);

int main(void) {
  static int word, count;
  static struct item *first, item;
  shards[0] = (struct shard){&word, &first, &count};
  item.previous = calloc(1, sizeof item);
  admit(&item);
  return 0;
}

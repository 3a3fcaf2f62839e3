// rule: lock-order
// fails: hang
// One place starts a C11 thread that takes the locks in either order, and it is called twice. The fix calls it once.
#include <threads.h>
#include <unistd.h>

static mtx_t index_lock, store_lock;

static void add_entry(void) {
  mtx_lock(&index_lock);
  usleep(200000);
  mtx_lock(&store_lock); // HERE
  mtx_unlock(&store_lock);
  mtx_unlock(&index_lock);
}

static void rebuild(void) {
  mtx_lock(&store_lock);
  usleep(200000);
  mtx_lock(&index_lock); // HERE
  mtx_unlock(&index_lock);
  mtx_unlock(&store_lock);
}

static int maintain(void *is_new) {
  if (!*(int *)is_new) add_entry();
  rebuild();
  return 0;
}

static thrd_t start_maintainer(int *is_new) {
  thrd_t thread;
  thrd_create(&thread, maintain, is_new);
  return thread;
}

int main(void) {
  static int is_new[] = {0, 1};
  mtx_init(&index_lock, mtx_plain);
  mtx_init(&store_lock, mtx_plain);
  thrd_t first = start_maintainer(&is_new[0]);
#ifndef FIXED
  thrd_detach(start_maintainer(&is_new[1]));
#endif
  thrd_join(first, NULL);
}

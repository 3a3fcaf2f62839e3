// rule: self-deadlock
// fails: hang
// A struct says which of five locks to take. One function keeps a dozen such requests, more than a path's state has
// room for. In the bug two that overlap are nested.
#include <pthread.h>

struct request {
  int jobs, nodes, users, queues, limits;
};

static pthread_mutex_t locks[5] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                                   PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

#define EACH(action)                                                                                                   \
  if (request.jobs == 1) action(&locks[0]);                                                                            \
  if (request.nodes == 1) action(&locks[1]);                                                                           \
  if (request.users == 1) action(&locks[2]);                                                                           \
  if (request.queues == 1) action(&locks[3]);                                                                          \
  if (request.limits == 1) action(&locks[4]);

static void take(struct request request) { EACH(pthread_mutex_lock) }
static void give(struct request request) { EACH(pthread_mutex_unlock) }

#define USE(request) (take(request), give(request))

int main(void) {
  struct request a = {1, 2, 2, 2, 2}, b = {2, 1, 2, 2, 2}, c = {2, 2, 1, 2, 2}, d = {2, 2, 2, 1, 2};
  struct request e = {2, 2, 2, 2, 1}, f = {1, 1, 2, 2, 2}, g = {2, 1, 1, 2, 2}, h = {2, 2, 1, 1, 2};
  struct request i = {2, 2, 2, 1, 1}, j = {1, 2, 1, 2, 2}, k = {2, 1, 2, 1, 2}, l = {2, 2, 1, 2, 1};
  for (int turn = 0; turn < 2; turn++) {
    USE(a), USE(b), USE(c), USE(d), USE(e), USE(f), USE(g), USE(h), USE(i), USE(j), USE(k), USE(l);
    take(a);
#ifdef FIXED
    USE(b);
#else
    USE(f); // HERE
#endif
    give(a);
  }
  return 0;
}

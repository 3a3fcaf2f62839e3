#include <pthread.h>

struct domain {
  pthread_mutex_t lock, list_lock;
  struct domain *child;
};

static struct domain child = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER, 0};
static struct domain parent = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER, &child};

struct domain *find_domain(void) { return &parent; }

// rule: lock-order
// fails: hang
// Closing takes a domain's list lock and then its own lock, and opening takes them the other way round. The fix closes
// its child, whose lock is another.
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

struct domain {
  pthread_mutex_t lock, list_lock;
  struct domain *child;
};

struct domain *find_domain(void);

static void *open_endpoint(void *unused) {
  struct domain *domain = find_domain();
  pthread_mutex_lock(&domain->lock);
  usleep(200000);
  pthread_mutex_lock(&domain->list_lock); // HERE
  pthread_mutex_unlock(&domain->list_lock);
  pthread_mutex_unlock(&domain->lock);
  return unused;
}

static void close_region(struct domain *domain) {
#ifdef FIXED
  struct domain *owner = domain->child;
#else
  struct domain *owner = domain;
#endif
  pthread_mutex_lock(&domain->list_lock);
  usleep(200000);
  pthread_mutex_lock(&owner->lock); // HERE
  pthread_mutex_unlock(&owner->lock);
  pthread_mutex_unlock(&domain->list_lock);
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, open_endpoint, NULL);
  close_region(find_domain());
  pthread_join(thread, NULL);
}

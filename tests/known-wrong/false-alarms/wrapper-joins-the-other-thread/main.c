// rule: join-deadlock
// fails: hang
// Two threads are started and joined through the same wrappers, and only the clerk needs the ledger's lock. The fix
// joins the porter under that lock, and the bug the clerk.
#include <pthread.h>

struct task {
  int started;
  pthread_t id;
};
static void task_start(struct task *task, void *(*body)(void *)) {
  task->started = !pthread_create(&task->id, NULL, body, NULL);
}
static void task_join(struct task task) { pthread_join(task.id, NULL); }

static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER;
static struct task clerk, porter;

static void *keep_books(void *unused) {
  pthread_mutex_lock(&ledger);
  pthread_mutex_unlock(&ledger);
  return unused;
}
static void *carry(void *unused) { return unused; }

int main(void) {
  pthread_mutex_lock(&ledger);
  task_start(&clerk, keep_books);
  task_start(&porter, carry);
#ifdef FIXED
  task_join(porter);
  pthread_mutex_unlock(&ledger);
  task_join(clerk);
#else
  task_join(clerk); // HERE
  pthread_mutex_unlock(&ledger);
  task_join(porter);
#endif
  return 0;
}

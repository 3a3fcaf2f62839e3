// rule: lock-order
// fails: hang
// A helper locks the table when it has rows and unlocks it when it has a head, which is the same thing. Its caller
// logs afterwards, against a thread that locks the log first. In the bug the caller holds the table itself.
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
int rows;
char *head;

static void recount(void) {
  if (rows) pthread_mutex_lock(&table_lock);
  if (head) pthread_mutex_unlock(&table_lock);
}

static void log_count(void) {
  usleep(300000);
  pthread_mutex_lock(&log_lock); // HERE
  pthread_mutex_unlock(&log_lock);
}

static void *dump(void *unused) {
  usleep(100000);
  pthread_mutex_lock(&log_lock);
  pthread_mutex_lock(&table_lock); // HERE
  pthread_mutex_unlock(&table_lock);
  pthread_mutex_unlock(&log_lock);
  return unused;
}

int main(int argc, char **argv) {
  pthread_t thread;
  rows = argc;
  head = argv[0];
  pthread_create(&thread, NULL, dump, NULL);
#ifdef FIXED
  recount();
  log_count();
#else
  pthread_mutex_lock(&table_lock);
  log_count();
  pthread_mutex_unlock(&table_lock);
#endif
  pthread_join(thread, NULL);
}

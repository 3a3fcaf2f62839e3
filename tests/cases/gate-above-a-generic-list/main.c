// rule: lock-order
// fails: hang
// A list's for_each holds the list's lock round a callback that takes the log's, while another thread takes them the
// other way round. The fix puts both under one outer lock, which for_each's other caller does not hold.
#include <pthread.h>
#include <unistd.h>

struct list {
  pthread_mutex_t mutex;
  int length;
};

static struct list jobs = {PTHREAD_MUTEX_INITIALIZER}, nodes = {PTHREAD_MUTEX_INITIALIZER};
static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;

#ifdef FIXED
static pthread_mutex_t state_lock = PTHREAD_MUTEX_INITIALIZER;
#define STATE(action) pthread_mutex_##action(&state_lock)
#else
#define STATE(action)
#endif

static void for_each(struct list *list, void (*visit)(void)) {
  pthread_mutex_lock(&list->mutex);
  usleep(300000);
  visit(); // HERE
  pthread_mutex_unlock(&list->mutex);
}

static void ignore(void) {}

static void log_job(void) {
  pthread_mutex_lock(&log_lock);
  pthread_mutex_unlock(&log_lock);
}

static void *summarise(void *unused) {
  STATE(lock);
  pthread_mutex_lock(&log_lock);
  usleep(300000);
  pthread_mutex_lock(&jobs.mutex); // HERE
  pthread_mutex_unlock(&jobs.mutex);
  pthread_mutex_unlock(&log_lock);
  STATE(unlock);
  return unused;
}

int main(void) {
  pthread_t thread;
  for_each(&nodes, ignore);
  pthread_create(&thread, NULL, summarise, NULL);
  STATE(lock);
  for_each(&jobs, log_job);
  STATE(unlock);
  pthread_join(thread, NULL);
}

// rule: lock-order
// fails: hang
// A scheduler locks the job that is due under its own lock, and a job's clean-up takes them the other way round. The fix
// cancels the job first, so that the scheduler cannot come to it.
#include <pthread.h>
#include <unistd.h>

struct job {
  pthread_mutex_t lock;
};

static struct job refresh = {PTHREAD_MUTEX_INITIALIZER};
static struct job *due = &refresh;
static pthread_mutex_t schedule_lock = PTHREAD_MUTEX_INITIALIZER;

static void *dispatch(void *unused) {
  usleep(200000);
  pthread_mutex_lock(&schedule_lock);
  struct job *job = due;
  if (job) {
    pthread_mutex_lock(&job->lock); // HERE
    pthread_mutex_unlock(&job->lock);
  }
  pthread_mutex_unlock(&schedule_lock);
  return unused;
}

static void cancel(struct job *job) {
  pthread_mutex_lock(&schedule_lock); // HERE
  if (due == job)
    due = NULL;
  pthread_mutex_unlock(&schedule_lock);
}

static void retire(struct job *job) {
  pthread_mutex_lock(&job->lock);
  usleep(400000);
  cancel(job);
  pthread_mutex_unlock(&job->lock);
}

int main(void) {
  pthread_t scheduler;
  pthread_create(&scheduler, NULL, dispatch, NULL);
#ifdef FIXED
  cancel(&refresh);
#endif
  retire(&refresh);
  pthread_join(scheduler, NULL);
}

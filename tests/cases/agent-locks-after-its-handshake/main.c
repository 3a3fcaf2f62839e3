// rule: join-deadlock
// fails: hang
// An agent takes the lock to tell its starter that it runs, and once more as it ends, while stop() holds that lock
// across the join. The fix leaves only the handshake, which is over before anyone can join.
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t agent_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t is_running = PTHREAD_COND_INITIALIZER;
static pthread_t agent;
static int requests[2], served;

static void *serve(void *unused) {
  pthread_mutex_lock(&agent_lock);
  pthread_cond_signal(&is_running);
  pthread_mutex_unlock(&agent_lock);
  char request;
  int count = 0;
  while (read(requests[0], &request, 1) > 0) count++;
#ifdef FIXED
  served = count;
#else
  pthread_mutex_lock(&agent_lock);
  served = count;
  pthread_mutex_unlock(&agent_lock);
#endif
  return unused;
}

static void start(void) {
  pthread_mutex_lock(&agent_lock);
  pthread_create(&agent, NULL, serve, NULL);
  pthread_cond_wait(&is_running, &agent_lock);
  pthread_mutex_unlock(&agent_lock);
}

static void stop(void) {
  pthread_mutex_lock(&agent_lock);
  close(requests[1]);
  pthread_join(agent, NULL); // HERE
  pthread_mutex_unlock(&agent_lock);
}

int main(void) {
  if (pipe(requests)) return 1;
  start();
  stop();
  return served;
}

// rule: join-deadlock
// fails: hang
// A reaper thread takes the table's lock for each session that it releases, and shutdown joins it under that lock.
// The fix joins only once the count shows that no session is left to release.
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t reaper;
static int expired[2], live_sessions;

static void release_session(void) {
  pthread_mutex_lock(&table_lock);
  --live_sessions;
  pthread_mutex_unlock(&table_lock);
}

static void *reap(void *unused) {
  char session;
  while (read(expired[0], &session, 1) > 0) {
    usleep(200000);
    release_session();
  }
  return unused;
}

static void shut_down(void) {
  pthread_mutex_lock(&table_lock);
#ifdef FIXED
  if (live_sessions == 0)
#endif
  {
    close(expired[1]);
    pthread_join(reaper, NULL); // HERE
  }
  pthread_mutex_unlock(&table_lock);
}

int main(int argc, char **argv) {
  live_sessions = argc;
  if (pipe(expired) || write(expired[1], "s", 1) != 1) return 1;
  pthread_create(&reaper, NULL, reap, NULL);
  shut_down();
}

// rule: signal-exit
// fails: hang
// The alarm's handler locks the roster only in a follower, and only the leader installs it. The bug installs it in a
// follower.
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static pthread_mutex_t roster = PTHREAD_MUTEX_INITIALIZER;
static int members;
int is_leader;

static void dismiss_all(void) {
  if (!is_leader)
    pthread_mutex_lock(&roster); // HERE
  members = 0;
  if (!is_leader)
    pthread_mutex_unlock(&roster);
}

static void on_alarm(int number) {
  dismiss_all();
  _exit(0);
}

static void limit_shutdown(void) {
  signal(SIGALRM, on_alarm);
  ualarm(100000, 0);
}

int main(int argc, char **argv) {
  is_leader = argc > 1;
#ifdef FIXED
  if (is_leader)
#endif
    limit_shutdown();
  pthread_mutex_lock(&roster);
  members++;
  usleep(300000);
  pthread_mutex_unlock(&roster);
  return 0;
}

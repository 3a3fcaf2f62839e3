// rule: lock-leak
// fails: hang
// A mutex in shared memory is held across a fork. The parent releases it for both, so the child returns without an
// unlock. In the bug the parent does not release it either.
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static struct roster {
  pthread_mutex_t mutex;
  pid_t last;
} *roster;

pid_t spawn(void) {
  pthread_mutex_lock(&roster->mutex); // HERE
  pid_t child = fork();
  if (child < 0) {
    pthread_mutex_unlock(&roster->mutex);
    return -1;
  }
  if (child == 0)
    return 0;
  roster->last = child;
#ifdef FIXED
  pthread_mutex_unlock(&roster->mutex);
#endif
  return child;
}

int main(void) {
  pthread_mutexattr_t shared;
  pthread_mutexattr_init(&shared);
  pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
  roster = mmap(NULL, sizeof *roster, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pthread_mutex_init(&roster->mutex, &shared);
  for (int i = 0; i < 2; i++) {
    if (spawn() == 0)
      _exit(0);
    wait(NULL);
  }
  return 0;
}

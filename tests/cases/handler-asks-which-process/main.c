// rule: fork-exit
// fails: hang
// A child exits while a thread that only its parent has holds the journal's lock, and the handler takes it. The fix
// has the handler return in any process but the one that registered it.
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t journal_lock = PTHREAD_MUTEX_INITIALIZER;
static pid_t owner;

static void close_journal(void) {
#ifdef FIXED
  if (getpid() != owner) return;
#endif
  pthread_mutex_lock(&journal_lock);
  pthread_mutex_unlock(&journal_lock);
}

static void *write_entry(void *unused) {
  pthread_mutex_lock(&journal_lock);
  usleep(600000);
  pthread_mutex_unlock(&journal_lock);
  return unused;
}

int main(void) {
  pthread_t writer;
  owner = getpid();
  atexit(close_journal);
  pthread_create(&writer, NULL, write_entry, NULL);
  usleep(200000);
  if (fork() == 0) exit(0); // HERE
  wait(NULL);
  pthread_join(writer, NULL);
}

// rule: fork-exit
// fails: hang
// The handler skips its lock in a child, by a flag that the child sets only after a step that can exit. The fix sets
// it first.
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t journal_lock = PTHREAD_MUTEX_INITIALIZER;
static int is_child;

static void close_journal(void) {
  if (is_child) return;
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
  atexit(close_journal);
  pthread_create(&writer, NULL, write_entry, NULL);
  usleep(200000);
  if (fork() == 0) {
#ifdef FIXED
    is_child = 1;
#endif
    if (chdir("no-such-folder")) exit(0); // HERE
    is_child = 1;
    exit(0);
  }
  wait(NULL);
  pthread_join(writer, NULL);
}

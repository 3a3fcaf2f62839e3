// rule: fork-exit
// fails: hang
// A member's destructor locks its sink, if it has one, and a forked child exits while another thread holds the sink's
// lock. The fix builds the member with a null sink.
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

struct Sink {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  void drain(int microseconds) {
    pthread_mutex_lock(&mutex);
    usleep(microseconds);
    pthread_mutex_unlock(&mutex);
  }
};
static Sink disk;

struct Spool {
  Sink *sink;
  explicit Spool(Sink *target) : sink(target) {}
  ~Spool() {
    if (sink)
      sink->drain(0);
  }
};

struct Diary {
  Spool spool;
#ifdef FIXED
  Diary() : spool(nullptr) {}
#else
  Diary() : spool(&disk) {}
#endif
};
static Diary diary;

static void *write_out(void *) {
  disk.drain(600000);
  return nullptr;
}

int main() {
  pthread_t writer;
  pthread_create(&writer, nullptr, write_out, nullptr);
  usleep(200000);
  if (fork() == 0) // HERE
    exit(0);
  wait(nullptr);
  return pthread_join(writer, nullptr);
}

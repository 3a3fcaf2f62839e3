// rule: lock-order
// fails: hang
// The index is rebuilt, with the locks in the other order, while the writer runs. The fix rebuilds it first.
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t index_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t store_lock = PTHREAD_MUTEX_INITIALIZER;

static void add_entry(void) {
  pthread_mutex_lock(&index_lock);
  usleep(200000);
  pthread_mutex_lock(&store_lock); // HERE
  pthread_mutex_unlock(&store_lock);
  pthread_mutex_unlock(&index_lock);
}

static void rebuild(void) {
  pthread_mutex_lock(&store_lock);
  usleep(200000);
  pthread_mutex_lock(&index_lock); // HERE
  pthread_mutex_unlock(&index_lock);
  pthread_mutex_unlock(&store_lock);
}

static void *write_entries(void *unused) {
  add_entry();
  return unused;
}

static void start_writer(pthread_t *writer) { pthread_create(writer, NULL, write_entries, NULL); }

int main(void) {
  pthread_t writer;
#ifdef FIXED
  rebuild();
  start_writer(&writer);
#else
  start_writer(&writer);
  rebuild();
#endif
  pthread_join(writer, NULL);
}

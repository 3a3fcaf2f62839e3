// rule: lock-order
// fails: hang
// Shutdown takes the locks in the other order before it has joined the writer. The fix joins first.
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

static pthread_t writer;

static void shut_down(void) {
#ifdef FIXED
  pthread_join(writer, NULL);
  rebuild();
#else
  rebuild();
  pthread_join(writer, NULL);
#endif
}

int main(void) {
  pthread_create(&writer, NULL, write_entries, NULL);
  shut_down();
}

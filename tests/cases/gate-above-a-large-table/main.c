// rule: lock-order
// fails: hang
// Commands run from a large table, and one of them recurses before it takes the locks in the other order. The fix
// puts the dispatcher under the lock that the writer holds.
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

static pthread_mutex_t big_lock = PTHREAD_MUTEX_INITIALIZER;
static int served;

static void rebuild_level(int depth);

static void rebuild_below(int depth) { rebuild_level(depth - 1); }

static void rebuild_level(int depth) {
  if (depth > 0)
    rebuild_below(depth);
  else
    rebuild();
}

#define COMMAND(name) static void do_##name(int amount) { served += amount; }
COMMAND(get)
COMMAND(put)
COMMAND(list)
COMMAND(stat)
COMMAND(sync)
COMMAND(seek)
COMMAND(copy)
COMMAND(move)
COMMAND(link)
COMMAND(drop)
COMMAND(trim)
COMMAND(scan)

static void (*commands[])(int) = {do_get,  do_put,  rebuild_level, do_list, do_stat, do_sync, do_seek,
                                  do_copy, do_move, do_link,       do_drop, do_trim, do_scan};

static void *write_entries(void *unused) {
  pthread_mutex_lock(&big_lock);
  add_entry();
  pthread_mutex_unlock(&big_lock);
  return unused;
}

static void serve(int command) {
#ifdef FIXED
  pthread_mutex_lock(&big_lock);
  commands[command](2);
  pthread_mutex_unlock(&big_lock);
#else
  commands[command](2);
#endif
}

int main(int argc, char **argv) {
  pthread_t writer;
  pthread_create(&writer, NULL, write_entries, argv);
  serve(argc + 1);
  pthread_join(writer, NULL);
}

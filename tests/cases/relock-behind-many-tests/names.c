// rule: self-deadlock
// fails: hang
// Parsing a name takes the table's lock, but only for a long form that the holder never passes in the fix. Nothing
// but the data says so. The bug calls the locking lookup directly.
#include <pthread.h>

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
char stored_name[16] = "42";

static int find_in_table(void) {
  pthread_mutex_lock(&table_lock);
  pthread_mutex_unlock(&table_lock);
  return 0;
}

int parse_name(const char *name) {
  if (name[0] == 0 || name[0] == '-' || name[0] == '+')
    return -1;
  if (name[0] >= '0' && name[0] <= '9')
    return name[0] - '0';
  if (name[1] == 0 || name[2] == 0 || name[3] == 0 || name[4] != ':' || name[5] == 0 || name[6] == 0)
    return -1;
  return find_in_table();
}

int main(void) {
  pthread_mutex_lock(&table_lock);
#ifdef FIXED
  int id = parse_name(stored_name);
#else
  int id = find_in_table(); // HERE
#endif
  pthread_mutex_unlock(&table_lock);
  return id != 4;
}

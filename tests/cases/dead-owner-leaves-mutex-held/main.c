// rule: lock-leak
// fails: hang
// EOWNERDEAD means that the caller now holds the robust mutex. The bug treats it as a failure to lock.
#include <errno.h>
#include <pthread.h>
#include <stddef.h>

static pthread_mutex_t table_mutex;
static int rows;

static void *die_holding(void *unused) {
    pthread_mutex_lock(&table_mutex);
    return unused;
}

static void add_row(void) {
    int status = pthread_mutex_lock(&table_mutex);
    if (status == EOWNERDEAD) {
        pthread_mutex_consistent(&table_mutex);
#ifndef FIXED
        return; // HERE
#endif
    } else if (status != 0) {
        return;
    }
    rows++;
    pthread_mutex_unlock(&table_mutex);
}

int main(void) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&table_mutex, &attributes);
    pthread_t owner;
    pthread_create(&owner, NULL, die_holding, NULL);
    pthread_join(owner, NULL);
    add_row();
    add_row();
    return rows != 2;
}

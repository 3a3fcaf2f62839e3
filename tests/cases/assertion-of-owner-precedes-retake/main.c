// rule: self-deadlock
// fails: crash
// The lock's wrapper asserts that this thread is not its owner. That finds the second take, and does not prevent it.
#include <assert.h>
#include <pthread.h>

static struct {
    pthread_mutex_t mutex;
    pthread_t owner;
    int length;
} queue = {PTHREAD_MUTEX_INITIALIZER, 0, 0};

static void lock_queue(void) {
    assert(!pthread_equal(queue.owner, pthread_self()));
    pthread_mutex_lock(&queue.mutex);
    queue.owner = pthread_self();
}

static void unlock_queue(void) {
    queue.owner = 0;
    pthread_mutex_unlock(&queue.mutex);
}

static int has_room(void) {
    lock_queue();
    int answer = queue.length < 8;
    unlock_queue();
    return answer;
}

static void push(void) {
#ifdef FIXED
    int fits = has_room();
    lock_queue();
#else
    lock_queue();
    int fits = has_room(); // HERE
#endif
    queue.length += fits;
    unlock_queue();
}

int main(void) {
    push();
    return 0;
}

#include <pthread.h>

static struct {
    pthread_mutex_t lock;
    int uses;
} only = {PTHREAD_MUTEX_INITIALIZER, 0};

static void *node = &only;

void *tree_search(int id)
{
    return id ? &node : 0;
}

int tree_insert(void *entry)
{
    return !entry;
}

int use(int id, int limit);

int main(void)
{
    use(1, 0);
    use(1, 5);
    return 0;
}

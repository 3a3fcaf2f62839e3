// rule: lock-leak
// fails: hang
// Filling a buffer fails only if it must grow, and that failure returns with the lock held. The fix has reserved
// enough room beforehand; the bug has not.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct buffer {
    char *bytes;
    size_t room;
};

static pthread_mutex_t names_lock = PTHREAD_MUTEX_INITIALIZER;
size_t quota = 64;

static int reserve(struct buffer *buffer, size_t size)
{
    if (size <= buffer->room)
        return 0;
    if (size > quota)
        return -1;
    quota -= size;
    buffer->bytes = realloc(buffer->bytes, size);
    buffer->room = size;
    return 0;
}

static int fill(struct buffer *buffer, const char *text)
{
    if (reserve(buffer, strlen(text) + 1))
        return -1;
    strcpy(buffer->bytes, text);
    return 0;
}

int first_name(struct buffer *buffer)
{
#ifdef FIXED
    if (reserve(buffer, 32))
        return -1;
#endif
    pthread_mutex_lock(&names_lock);
    if (fill(buffer, "anon"))
        return -1; // HERE
    pthread_mutex_unlock(&names_lock);
    return 0;
}

int main(int argc, char **argv)
{
    static struct buffer buffer;
    quota = argc;
    first_name(&buffer);
    first_name(&buffer);
    return 0;
}

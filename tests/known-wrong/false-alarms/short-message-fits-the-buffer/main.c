// rule: exit-deadlock
// fails: hang
// verdict: plausible
// The logger exits if a formatted line does not fit its buffer. The line that is logged under the lock is a short
// literal with one number. The bug pads that number beyond the buffer.
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t stock_lock = PTHREAD_MUTEX_INITIALIZER;
static int stock;

static void say(const char *format, ...)
{
    char line[256];
    va_list rest;
    va_start(rest, format);
    int length = vsnprintf(line, sizeof line, format, rest);
    va_end(rest);
    if (length >= (int)sizeof line)
        exit(1);
    puts(line);
}

static void clear_stock(void)
{
    pthread_mutex_lock(&stock_lock);
    stock = 0;
    pthread_mutex_unlock(&stock_lock);
}

int main(void)
{
    atexit(clear_stock);
    pthread_mutex_lock(&stock_lock);
#ifdef FIXED
    say("%d in stock", stock);
#else
    say("%300d in stock", stock); // HERE
#endif
    pthread_mutex_unlock(&stock_lock);
    return 0;
}

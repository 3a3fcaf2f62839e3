#pragma once

#include <pthread.h>
#include <stddef.h>

struct batch {
  pthread_mutex_t mutex;
  int sent;
};

void *allocate(size_t size);

#include <pthread.h>

struct task {
  pthread_t thread;
};

void task_start(struct task *task, void *(*routine)(void *));
void task_join(struct task *task);
void task_detach(struct task *task);

#include "layer.h"

void task_start(struct task *task, void *(*routine)(void *)) { pthread_create(&task->thread, NULL, routine, NULL); }
void task_join(struct task *task) { pthread_join(task->thread, NULL); }
void task_detach(struct task *task) { pthread_detach(task->thread); }

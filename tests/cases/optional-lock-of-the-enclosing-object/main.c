// rule: lock-leak
// fails: hang
// The enclosing object is worked out from a member, once to lock and once to unlock, and each tests that it has a lock.
// The bug is the early return.
#include <pthread.h>
#include <stddef.h>

struct port { int speed; };
struct device { pthread_mutex_t *lock; struct port port; };

#define DEVICE_OF(p) ((struct device *)((char *)(p) - offsetof(struct device, port)))
#define LOCK(p) do { struct device *d = DEVICE_OF(p); if (d->lock) pthread_mutex_lock(d->lock); } while (0)
#define UNLOCK(p) do { struct device *d = DEVICE_OF(p); if (d->lock) pthread_mutex_unlock(d->lock); } while (0)

static int port_speed(struct port *port) {
  LOCK(port);
  int speed = port->speed;
  UNLOCK(port);
  return speed;
}

static void device_reset(struct device *device) {
  pthread_mutex_lock(device->lock);
#ifndef FIXED
  if (!device->port.speed) return; // HERE
#endif
  device->port.speed = 0;
  pthread_mutex_unlock(device->lock);
}

int main(int argc, char **argv) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  struct device device = {&mutex, {argc - 1}};
  (void)argv;
  device_reset(&device);
  return port_speed(&device.port);
}

# Qt 5 and Qt 6

# Semaphores
- match: QSemaphore::QSemaphore
  starts_count: this
  value: 1
  source: &semaphore qtbase src/corelib/thread/qsemaphore.h
- match: QSemaphore::acquire
  waits: true
  takes_one: this
  value: 1
  source: *semaphore
- match: QSemaphore::tryAcquire
  takes_one: this
  try: nonzero
  value: 1
  source: *semaphore
- match: QSemaphore::release
  wakes: true
  gives_one: this
  value: 1
  source: *semaphore

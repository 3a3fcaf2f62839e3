# Qt 5 and Qt 6

# Locks. A build often has Qt's headers on its plain include path, where their bodies count as the project's.
- match: Q(Basic)?Mutex::lock
  locks: this
  overrides_body: true
  source: &mutex src/corelib/thread/qmutex.h in Qt 5.15 and Qt 6
- match: Q(Basic)?Mutex::try(Lock|_lock(_for|_until)?)
  locks: this
  try: nonzero
  overrides_body: true
  source: *mutex
- match: QRecursiveMutex::lock
  locks: this
  recursive: true
  overrides_body: true
  source: *mutex
- match: QRecursiveMutex::try(Lock|_lock(_for|_until)?)
  locks: this
  recursive: true
  try: nonzero
  overrides_body: true
  source: *mutex
- match: Q(Basic|Recursive)?Mutex::unlock
  unlocks: this
  overrides_body: true
  source: *mutex
- match: QRecursiveMutex::QRecursiveMutex
  makes_recursive: this
  overrides_body: true
  source: *mutex
- match: QMutex::QMutex|QReadWriteLock::QReadWriteLock
  signature: .
  makes_recursive: this
  value: 1
  equals: 1  # Recursive
  overrides_body: true
  source: *mutex
- match: Q(Basic)?ReadWriteLock::lock(ForWrite)?
  locks: this
  overrides_body: true
  source: &rw qtbase src/corelib/thread/qreadwritelock.h
- match: Q(Basic)?ReadWriteLock::try(LockForWrite|_lock)
  locks: this
  try: nonzero
  overrides_body: true
  source: *rw
- match: Q(Basic)?ReadWriteLock::lock(ForRead|_shared)
  locks: this
  shared: true
  overrides_body: true
  source: *rw
- match: Q(Basic)?ReadWriteLock::try(LockForRead|_lock_shared)
  locks: this
  shared: true
  try: nonzero
  overrides_body: true
  source: *rw
- match: Q(Basic)?ReadWriteLock::unlock(_shared)?
  unlocks: this
  overrides_body: true
  source: *rw

# Guards, which keep a flag in the lowest bit of their pointer
- match: QMutexLocker::QMutexLocker
  signature: QRecursiveMutex
  locks: 1
  guards: 1
  recursive: true
  source: *mutex
- match: QMutexLocker::QMutexLocker|QWriteLocker::QWriteLocker
  unless_signature: Locker
  locks: 1
  guards: 1
  ignores_null: 1
  overrides_body: true
  source: *mutex
- match: QReadLocker::QReadLocker
  locks: 1
  guards: 1
  shared: true
  ignores_null: 1
  overrides_body: true
  source: *rw
- match: Q(Mutex|Read|Write)Locker::(unlock|~\w+)
  releases_guarded: true
  overrides_body: true
  source: *mutex
- match: Q(Mutex|Read|Write)Locker::relock
  relocks_guarded: true
  overrides_body: true
  source: *mutex

# Conditions. A wait has a deadline, which by default never comes.
- match: QWaitCondition::wait
  retakes: 1
  on_condition: this
  source: &condition qtbase src/corelib/thread/qwaitcondition.h
- match: QWaitCondition::wake(One|All)
  wakes: true
  on_condition: this
  source: *condition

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

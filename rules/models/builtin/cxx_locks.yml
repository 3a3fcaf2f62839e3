# The locks of C++ libraries. Projects often bundle these, so the rows override bodies that count as theirs.

# oneTBB
- match: tbb::detail::d\d::(spin_)?(rw_)?mutex::lock
  locks: this
  overrides_body: true
  source: &tbb oneTBB <oneapi/tbb/spin_mutex.h>, <oneapi/tbb/mutex.h> and their rw twins
- match: tbb::detail::d\d::(spin_)?(rw_)?mutex::try_lock
  locks: this
  try: nonzero
  overrides_body: true
  source: *tbb
- match: tbb::detail::d\d::(spin_)?(rw_)?mutex::lock_shared
  locks: this
  shared: true
  overrides_body: true
  source: *tbb
- match: tbb::detail::d\d::(spin_)?(rw_)?mutex::try_lock_shared
  locks: this
  shared: true
  try: nonzero
  overrides_body: true
  source: *tbb
- match: tbb::detail::d\d::(spin_)?(rw_)?mutex::unlock(_shared)?
  unlocks: this
  overrides_body: true
  source: *tbb
- match: tbb::detail::d\d::(unique|rw)_scoped_lock::.+
  guard: true
  follow_body: true
  overrides_body: true
  source: &scoped oneTBB <oneapi/tbb/detail/_scoped_lock.h>, <oneapi/tbb/queuing_mutex.h> and its rw twin
- match: tbb::detail::d\d::(queuing|rtm)_(rw_)?mutex::scoped_lock::scoped_lock
  signature: ^$
  sets: this
  overrides_body: true
  source: *scoped
- match: tbb::detail::d\d::(queuing|rtm)_mutex::scoped_lock::(scoped_lock|acquire)
  locks: 1
  guards: 1
  overrides_body: true
  source: *scoped
- match: tbb::detail::d\d::(queuing|rtm)_mutex::scoped_lock::try_acquire
  locks: 1
  try: nonzero
  guards: 1
  overrides_body: true
  source: *scoped
- match: tbb::detail::d\d::(queuing|rtm)_rw_mutex::scoped_lock::(scoped_lock|acquire)
  cases:
    - {if: 2, locks: 1, guards: 1}
    - {locks: 1, guards: 1, shared: true}
  overrides_body: true
  source: *scoped
- match: tbb::detail::d\d::(queuing|rtm)_rw_mutex::scoped_lock::try_acquire
  cases:
    - {if: 2, locks: 1, try: nonzero, guards: 1}
    - {locks: 1, try: nonzero, guards: 1, shared: true}
  overrides_body: true
  source: *scoped
- match: tbb::detail::d\d::(queuing|rtm)_(rw_)?mutex::scoped_lock::(release|~scoped_lock)
  releases_guarded: true
  overrides_body: true
  source: *scoped

# Boost. Its plain mutexes need no row. Only one thread can hold the right to upgrade, but readers may join it.
- match: boost::shared_mutex::lock
  locks: this
  overrides_body: true
  source: &boost Boost 1.74 <boost/thread/pthread/shared_mutex.hpp> and <boost/thread/pthread/recursive_mutex.hpp>
- match: boost::shared_mutex::(timed_lock|try_lock(_for|_until)?)
  locks: this
  try: nonzero
  overrides_body: true
  source: *boost
- match: boost::shared_mutex::lock_(shared|upgrade)
  locks: this
  shared: true
  overrides_body: true
  source: *boost
- match: boost::shared_mutex::(timed|try)_lock_(shared|upgrade)(_for|_until)?
  locks: this
  shared: true
  try: nonzero
  overrides_body: true
  source: *boost
- match: boost::shared_mutex::unlock(_shared|_upgrade)?
  unlocks: this
  overrides_body: true
  source: *boost
- match: boost::recursive_(timed_)?mutex::lock
  locks: this
  recursive: true
  overrides_body: true
  source: *boost
- match: boost::recursive_(timed_)?mutex::(timed_lock|try_lock(_for|_until)?)
  locks: this
  recursive: true
  try: nonzero
  overrides_body: true
  source: *boost
- match: boost::recursive_(timed_)?mutex::unlock
  unlocks: this
  overrides_body: true
  source: *boost
- match: boost::interprocess::(interprocess|named)_(sharable_|upgradable_)?mutex::lock
  locks: this
  overrides_body: true
  source: &interprocess Boost 1.74 <boost/interprocess/sync/interprocess_mutex.hpp> and its neighbours
- match: boost::interprocess::(interprocess|named)_(sharable_|upgradable_)?mutex::(try|timed)_lock
  locks: this
  try: nonzero
  overrides_body: true
  source: *interprocess
- match: boost::interprocess::(interprocess|named)_(sharable_|upgradable_)?mutex::lock_(sharable|upgradable)
  locks: this
  shared: true
  overrides_body: true
  source: *interprocess
- match: "boost::interprocess::(interprocess|named)_(sharable_|upgradable_)?mutex::(try|timed)_lock_(sharable\
    |upgradable)"
  locks: this
  shared: true
  try: nonzero
  overrides_body: true
  source: *interprocess
- match: boost::interprocess::(interprocess|named)_recursive_mutex::lock
  locks: this
  recursive: true
  overrides_body: true
  source: *interprocess
- match: boost::interprocess::(interprocess|named)_recursive_mutex::(try|timed)_lock
  locks: this
  recursive: true
  try: nonzero
  overrides_body: true
  source: *interprocess
- match: boost::interprocess::(interprocess|named)_\w*mutex::unlock(_sharable|_upgradable)?
  unlocks: this
  overrides_body: true
  source: *interprocess
- match: boost::(lock_guard|(unique|shared|upgrade)_lock|interprocess::(scoped|sharable|upgradable)_lock)::.+
  guard: true
  follow_body: true
  source: Boost 1.74 <boost/thread/lock_types.hpp> and <boost/interprocess/sync/scoped_lock.hpp>

# Its thread's destructor detaches or terminates, as the configuration says, so that body is followed.
- match: boost::thread::thread
  signature: ^$
  sets: this
  source: &thread Boost 1.74 <boost/thread/detail/thread.hpp>
- match: boost::thread::(thread|operator=)
  signature: ^thread$
  moves: this
  value: 1
  source: *thread
- match: boost::thread::thread
  signature: ^thread_attributes
  starts_thread: 2
  handle: this
  source: *thread
- match: boost::thread::thread
  unless_signature: ^shared_ptr$
  starts_thread: 1
  handle: this
  source: *thread
- match: boost::thread::joinable
  loads: this
  source: *thread
- match: boost::thread::join
  joins: this
  source: *thread
- match: boost::thread::detach
  detaches: this
  source: *thread

# Abseil. Its guards have attributes, and bodies that call these.
- match: absl::Mutex::(lock|(Writer)?Lock(When)?)
  locks: this
  overrides_body: true
  source: &absl Abseil <absl/synchronization/mutex.h>
- match: absl::Mutex::(try_lock|(Writer)?TryLock)
  locks: this
  try: nonzero
  overrides_body: true
  source: *absl
- match: absl::Mutex::(lock_shared|ReaderLock(When)?)
  locks: this
  shared: true
  overrides_body: true
  source: *absl
- match: absl::Mutex::(try_lock_shared|ReaderTryLock)
  locks: this
  shared: true
  try: nonzero
  overrides_body: true
  source: *absl
- match: absl::Mutex::(unlock(_shared)?|(Reader|Writer)?Unlock)
  unlocks: this
  overrides_body: true
  source: *absl
- match: absl::CondVar::Wait
  waits: true
  retakes: 1
  on_condition: this
  overrides_body: true
  source: *absl
- match: absl::CondVar::WaitWith(Timeout|Deadline)
  retakes: 1
  on_condition: this
  overrides_body: true
  source: *absl
- match: absl::CondVar::Signal(All)?
  wakes: true
  on_condition: this
  overrides_body: true
  source: *absl

# folly
- match: folly::(SharedMutexImpl|(RW|Micro)?SpinLock)::lock
  locks: this
  overrides_body: true
  source: &folly folly <folly/SharedMutex.h>, <folly/SpinLock.h> and <folly/synchronization/RWSpinLock.h>
- match: folly::(SharedMutexImpl|(RW|Micro)?SpinLock)::try_lock(_for|_until)?
  locks: this
  try: nonzero
  overrides_body: true
  source: *folly
- match: folly::(SharedMutexImpl|(RW|Micro)?SpinLock)::lock_(shared|upgrade)
  locks: this
  shared: true
  overrides_body: true
  source: *folly
- match: folly::(SharedMutexImpl|(RW|Micro)?SpinLock)::try_lock_(shared|upgrade)(_for|_until)?
  locks: this
  shared: true
  try: nonzero
  overrides_body: true
  source: *folly
- match: folly::(SharedMutexImpl|(RW|Micro)?SpinLock)::unlock(_shared|_upgrade)?
  unlocks: this
  overrides_body: true
  source: *folly

# A writer that becomes a reader
- match: "(boost::shared_mutex|folly::(SharedMutexImpl|RWSpinLock))::unlock_and_lock_(shared|upgrade)\
    |tbb::detail::d\\d::(spin_)?rw_mutex::downgrade"
  unlocks: this
  locks: this
  shared: true
  overrides_body: true
  source: the headers of those three classes, named above

# POCO. Its lock with a time limit throws when that is up.
- match: Poco::Mutex::lock
  signature: ^$
  locks: this
  recursive: true
  overrides_body: true
  source: &poco POCO <Poco/Mutex.h> and src/Mutex_POSIX.cpp
- match: Poco::FastMutex::lock
  signature: ^$
  locks: this
  overrides_body: true
  source: *poco
- match: Poco::(Fast)?MutexImpl::tryLockImpl
  locks: this
  try: nonzero
  overrides_body: true
  source: *poco
- match: Poco::(Fast)?Mutex::unlock
  unlocks: this
  overrides_body: true
  source: *poco

# Locks and threads of the C++ standard library, as libstdc++ and libc++ declare them.

# Mutexes
- match: std::(timed_|shared_|shared_timed_)?mutex::lock
  locks: this
  source: &mutex <mutex> and <shared_mutex> in libstdc++ 12 and libc++ 22
- match: std::(timed_|shared_|shared_timed_)?mutex::try_lock(_for|_until)?
  locks: this
  try: nonzero
  source: *mutex
- match: std::recursive_(timed_)?mutex::lock
  locks: this
  recursive: true
  source: *mutex
- match: std::recursive_(timed_)?mutex::try_lock(_for|_until)?
  locks: this
  recursive: true
  try: nonzero
  source: *mutex
- match: std::shared_(timed_)?mutex::lock_shared
  locks: this
  shared: true
  source: *mutex
- match: std::shared_(timed_)?mutex::try_lock_shared(_for|_until)?
  locks: this
  shared: true
  try: nonzero
  source: *mutex
- match: std::(recursive_|shared_)?(timed_)?mutex::unlock(_shared)?
  unlocks: this
  source: *mutex
- match: std::call_once
  once: 1
  routine: 2
  source: *mutex

# Guards
- match: std::(lock_guard|unique_lock|shared_lock)::.+
  guard: true
  follow_body: true
  source: *mutex
- match: std::lock
  locks_all: true
  source: *mutex
- match: std::scoped_lock::scoped_lock
  signature: ^adopt_lock_t
  guards_all: true
  source: *mutex
- match: std::scoped_lock::scoped_lock
  locks_all: true
  guards_all: true
  source: *mutex
- match: std::scoped_lock::~scoped_lock
  unguards_all: true
  source: *mutex

# Waits. The mutex is held again on return, and a timed wait ends by itself.
- match: std::condition_variable_any::wait
  signature: stop_token
  waits: true
  stoppable: true
  retakes: 1
  on_condition: this
  calls: 3
  source: &condition libstdc++ 12 <condition_variable>
- match: std::condition_variable(_any)?::wait
  signature: ','
  waits: true
  retakes: 1
  on_condition: this
  calls: 2
  source: *condition
- match: std::condition_variable(_any)?::wait
  waits: true
  retakes: 1
  on_condition: this
  source: *condition
- match: std::condition_variable_any::wait_(for|until)
  signature: stop_token
  retakes: 1
  on_condition: this
  calls: 4
  source: *condition
- match: std::condition_variable(_any)?::wait_(for|until)
  signature: ',.*,'
  retakes: 1
  on_condition: this
  calls: 3
  source: *condition
- match: std::condition_variable(_any)?::(wait_for|wait_until)
  retakes: 1
  on_condition: this
  never_throws: true
  source: *condition
- match: std::condition_variable(_any)?::notify_(one|all)
  wakes: true
  on_condition: this
  source: *condition
- match: std::promise::set_value|std::latch::count_down
  wakes: true
  source: libstdc++ 12 <future> and <latch>
- match: std::(latch|barrier)::(arrive_and_)?wait
  waits: true
  source: libstdc++ 12 <latch> and <barrier>

# Semaphores. binary_semaphore is another name for one of these.
- match: std::counting_semaphore::counting_semaphore
  starts_count: this
  value: 1
  source: &semaphore <semaphore> in libstdc++ 12 and libc++ 22
- match: std::counting_semaphore::acquire
  waits: true
  takes_one: this
  source: *semaphore
- match: std::counting_semaphore::try_acquire(_for|_until)?
  takes_one: this
  try: nonzero
  source: *semaphore
- match: std::counting_semaphore::release
  wakes: true
  gives_one: this
  value: 1
  source: *semaphore

# Threads
- match: std::thread::thread|std::jthread::jthread
  signature: ^$
  sets: this
  source: &thread libstdc++ 12 <bits/std_thread.h> and <thread>
- match: std::jthread::operator=
  joins: this
  moves: this
  value: 1
  source: *thread
- match: std::thread::operator=
  must_be_joined: true
  moves: this
  value: 1
  source: *thread
- match: std::thread::thread|std::jthread::jthread
  signature: ^j?thread$
  moves: this
  value: 1
  source: *thread
- match: std::thread::thread
  starts_thread: 1
  handle: this
  must_be_joined: true
  source: *thread
- match: std::jthread::jthread
  starts_thread: 1
  handle: this
  source: *thread
- match: std::this_thread::get_id
  own_thread: true
  source: *thread
- match: std::operator==
  signature: ^(id|__thread_id), (id|__thread_id)$
  compares: 1
  value: 2
  source: *thread
- match: std::j?thread::swap
  swaps: this
  value: 1
  source: *thread
- match: std::j?thread::joinable
  loads: this
  source: *thread
- match: std::j?thread::join|std::jthread::~jthread
  joins: this
  source: *thread
- match: std::j?thread::detach
  detaches: this
  source: *thread
- match: std::thread::~thread
  must_be_joined: true
  source: *thread

# Futures
- match: std::async
  signature: ^launch\b
  starts_thread: 2
  handle: result
  source: &future <future> in libstdc++ 12 and libc++ 22
- match: std::async
  starts_thread: 1
  handle: result
  source: *future
- match: std::(shared_)?future::get
  rethrows: this
  joins: this
  waits: true
  source: *future
- match: std::(shared_|__basic_)?future::wait
  joins: this
  waits: true
  source: *future
- match: std::future::operator=
  joins: this
  moves: this
  value: 1
  source: *future
- match: std::future::future
  signature: ^future$
  moves: this
  value: 1
  source: *future
- match: std::future::~future
  joins: this
  source: *future

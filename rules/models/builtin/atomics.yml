# Atomic operations, which home-made spin locks and flags are built from. Storing zero releases a spin lock.

# Compiler builtins. <stdatomic.h> is macros over these.
- match: __atomic_load_n|__c11_atomic_load
  loads: 1
  source: &builtins Clang 22 <stdatomic.h>, and their uses in libstdc++ 12 <bits/atomic_base.h>
- match: __atomic_store_n|__c11_atomic_(store|init)
  sets: 1
  value: 2
  source: *builtins
- match: __atomic_clear
  sets: 1
  source: *builtins
- match: __atomic_test_and_set
  spins: 1
  try: zero
  source: *builtins
- match: __atomic_exchange_n|__c11_atomic_exchange
  spins: 1
  try: zero
  value: 2
  source: *builtins
- match: __atomic_compare_exchange_n|__c11_atomic_compare_exchange_(strong|weak)
  spins: 1
  try: nonzero
  value: 3
  source: *builtins
- match: __sync_lock_release(_\d+)?
  sets: 1
  source: &sync the GCC manual, "Legacy __sync Built-in Functions for Atomic Memory Access"
- match: __sync_lock_test_and_set(_\d+)?
  spins: 1
  try: zero
  value: 2
  source: *sync
- match: __sync_bool_compare_and_swap(_\d+)?
  spins: 1
  try: nonzero
  value: 3
  source: *sync
- match: __sync_val_compare_and_swap(_\d+)?
  spins: 1
  try: zero
  value: 3
  source: *sync

# C++
- match: std::(atomic|__atomic_base)::(load|operator .+)|std::atomic_flag::test
  loads: this
  source: &cxx libstdc++ 12 <bits/atomic_base.h>; libc++ 22 <__atomic/atomic.h>
- match: std::atomic::atomic|std::atomic_flag::atomic_flag
  signature: ^$
  sets: this
  source: *cxx
- match: std::(atomic|__atomic_base)::(store|operator=)|std::atomic::atomic|std::atomic_flag::atomic_flag
  sets: this
  value: 1
  source: *cxx
- match: std::atomic_flag::clear
  sets: this
  source: *cxx
- match: std::atomic_flag::test_and_set
  spins: this
  try: zero
  source: *cxx
- match: std::(atomic|__atomic_base)::exchange
  spins: this
  try: zero
  value: 1
  source: *cxx
- match: std::(atomic|__atomic_base)::compare_exchange_(strong|weak)
  spins: this
  try: nonzero
  value: 2
  source: *cxx
- match: std::(atomic|__atomic_base|atomic_flag)::wait
  waits: true
  source: *cxx

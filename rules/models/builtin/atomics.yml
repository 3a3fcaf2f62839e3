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
  updates: 1
  by: swap
  yields: old
  source: *builtins
- match: __atomic_exchange_n|__c11_atomic_exchange
  value: 2
  updates: 1
  by: swap
  yields: old
  source: *builtins
- match: __atomic_compare_exchange_n|__c11_atomic_compare_exchange_(strong|weak)
  value: 3
  updates: 1
  by: swap
  expected_at: 2
  yields: success
  source: *builtins
- match: __sync_lock_release(_\d+)?
  sets: 1
  source: &sync the GCC manual, "Legacy __sync Built-in Functions for Atomic Memory Access"
- match: __sync_(lock_test_and_set|swap)(_\d+)?
  value: 2
  updates: 1
  by: swap
  yields: old
  source: *sync
- match: __sync_bool_compare_and_swap(_\d+)?
  value: 3
  updates: 1
  by: swap
  expected: 2
  yields: success
  source: *sync
- match: __sync_val_compare_and_swap(_\d+)?
  value: 3
  updates: 1
  by: swap
  expected: 2
  yields: old
  source: *sync

# The forms for any type, which take their values by address
- match: __atomic_store
  copies: 1
  value: 2
  source: &gcc the GCC manual, "Built-in Functions for Memory Model Aware Atomic Operations"
- match: __atomic_exchange
  updates: 1
  by: swap
  value_at: 2
  yields: nothing
  source: *gcc
- match: __atomic_compare_exchange
  updates: 1
  by: swap
  value_at: 3
  expected_at: 2
  yields: success
  source: *gcc

# Arithmetic
- match: __(c11_)?atomic_fetch_add|__sync_fetch_and_add(_\d+)?
  updates: 1
  by: add
  value: 2
  yields: old
  source: *gcc
- match: __atomic_add_fetch|__sync_add_and_fetch(_\d+)?
  updates: 1
  by: add
  value: 2
  yields: new
  source: *gcc
- match: __(c11_)?atomic_fetch_sub|__sync_fetch_and_sub(_\d+)?
  updates: 1
  by: sub
  value: 2
  yields: old
  source: *gcc
- match: __atomic_sub_fetch|__sync_sub_and_fetch(_\d+)?
  updates: 1
  by: sub
  value: 2
  yields: new
  source: *gcc
- match: __(c11_)?atomic_fetch_or|__sync_fetch_and_or(_\d+)?
  updates: 1
  by: or
  value: 2
  yields: old
  source: *gcc
- match: __atomic_or_fetch|__sync_or_and_fetch(_\d+)?
  updates: 1
  by: or
  value: 2
  yields: new
  source: *gcc
- match: __(c11_)?atomic_fetch_and|__sync_fetch_and_and(_\d+)?
  updates: 1
  by: and
  value: 2
  yields: old
  source: *gcc
- match: __atomic_and_fetch|__sync_and_and_fetch(_\d+)?
  updates: 1
  by: and
  value: 2
  yields: new
  source: *gcc
- match: __(c11_)?atomic_fetch_xor|__sync_fetch_and_xor(_\d+)?
  updates: 1
  by: xor
  value: 2
  yields: old
  source: *gcc
- match: __atomic_xor_fetch|__sync_xor_and_fetch(_\d+)?
  updates: 1
  by: xor
  value: 2
  yields: new
  source: *gcc
- match: __(c11_)?atomic_fetch_nand|__sync_fetch_and_nand(_\d+)?
  updates: 1
  by: nand
  value: 2
  yields: old
  source: *gcc
- match: __atomic_nand_fetch|__sync_nand_and_fetch(_\d+)?
  updates: 1
  by: nand
  value: 2
  yields: new
  source: *gcc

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
  updates: this
  by: swap
  yields: old
  source: *cxx
- match: std::(atomic|__atomic_base)::exchange
  value: 1
  updates: this
  by: swap
  yields: old
  source: *cxx
- match: std::(atomic|__atomic_base)::compare_exchange_(strong|weak)
  value: 2
  updates: this
  by: swap
  expected_at: 1
  yields: success
  source: *cxx
- match: std::(atomic|__atomic_base|atomic_flag)::wait
  waits: true
  source: *cxx
- match: std::(atomic|__atomic_base)::fetch_add
  updates: this
  by: add
  value: 1
  yields: old
  source: *cxx
- match: std::(atomic|__atomic_base)::operator\+=
  updates: this
  by: add
  value: 1
  yields: new
  source: *cxx
- match: std::(atomic|__atomic_base)::fetch_sub
  updates: this
  by: sub
  value: 1
  yields: old
  source: *cxx
- match: std::(atomic|__atomic_base)::operator-=
  updates: this
  by: sub
  value: 1
  yields: new
  source: *cxx
- match: std::(atomic|__atomic_base)::fetch_or
  updates: this
  by: or
  value: 1
  yields: old
  source: *cxx
- match: std::(atomic|__atomic_base)::operator\|=
  updates: this
  by: or
  value: 1
  yields: new
  source: *cxx
- match: std::(atomic|__atomic_base)::fetch_and
  updates: this
  by: and
  value: 1
  yields: old
  source: *cxx
- match: std::(atomic|__atomic_base)::operator&=
  updates: this
  by: and
  value: 1
  yields: new
  source: *cxx
- match: std::(atomic|__atomic_base)::fetch_xor
  updates: this
  by: xor
  value: 1
  yields: old
  source: *cxx
- match: std::(atomic|__atomic_base)::operator\^=
  updates: this
  by: xor
  value: 1
  yields: new
  source: *cxx
- match: std::(atomic|__atomic_base)::operator\+\+
  signature: ^$
  updates: this
  by: add
  yields: new
  source: *cxx
- match: std::(atomic|__atomic_base)::operator\+\+
  updates: this
  by: add
  yields: old
  source: *cxx
- match: std::(atomic|__atomic_base)::operator--
  signature: ^$
  updates: this
  by: sub
  yields: new
  source: *cxx
- match: std::(atomic|__atomic_base)::operator--
  updates: this
  by: sub
  yields: old
  source: *cxx

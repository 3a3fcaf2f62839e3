# Function objects, smart pointers and containers of the C++ standard library. Their own bodies erase types or
# count references, which hides what these rows say directly.

# Function objects
- match: std::function::function|std::move_only_function::move_only_function|std::packaged_task::packaged_task
  signature: ^$
  sets: this
  source: &function libstdc++ 12 <bits/std_function.h> and <future>; libc++ 22 <__functional/function.h>
- match: "std::function::(function|operator=)|std::move_only_function::(move_only_function|operator=)\
    |std::packaged_task::(packaged_task|operator=)"
  holds_function: 1
  source: *function
- match: std::(function|move_only_function)::operator\(\)
  calls: this
  source: *function
- match: std::packaged_task::operator\(\)
  calls: this
  never_throws: true  # the task's exception is stored for its future
  source: *function
- match: std::(function|move_only_function)::operator bool
  loads: this
  source: *function
- match: std::(function|move_only_function|packaged_task)::swap
  swaps: this
  value: 1
  source: *function
- match: std::(bind|bind_front|mem_fn)
  holds_function: 1
  source: &bind <functional> in libstdc++ 12 and libc++ 22
- match: std::c?ref
  holds_function: 1
  keeps_addresses: true
  source: *bind
- match: std::(tie|forward_as_tuple|reference_wrapper::reference_wrapper)
  keeps_addresses: true
  follow_body: true
  source: <tuple> and <functional> in libstdc++ 12
- match: std::(_Bind(_result|_front)?|__bind(_r)?|reference_wrapper|_Mem_fn_base|__mem_fn)::operator\(\)
  calls: this
  source: *bind

# unique_ptr. Its destructor's body finds the deleter.
- match: std::unique_ptr::unique_ptr
  signature: ^$
  sets: this
  source: &unique libstdc++ 12 <bits/unique_ptr.h>
- match: std::unique_ptr::unique_ptr
  signature: ^unique_ptr$
  moves: this
  value: 1
  source: *unique
- match: std::unique_ptr::unique_ptr
  signature: ','
  sets: this
  value: 1
  deleter: 2
  source: *unique
- match: std::unique_ptr::unique_ptr
  sets: this
  value: 1
  source: *unique
- match: std::unique_ptr::~unique_ptr
  joins_held: this
  owner: true
  follow_body: true
  source: *unique
- match: std::unique_ptr::operator=
  signature: ^unique_ptr$
  joins_held: this
  owner: true
  moves: this
  value: 1
  follow_body: true
  source: *unique
- match: std::unique_ptr::(reset|operator=)
  joins_held: this
  owner: true
  sets: this
  value: 1
  follow_body: true
  source: *unique
- match: std::unique_ptr::release
  moves: result
  value: this
  source: *unique
- match: std::(unique_ptr|shared_ptr|__shared_ptr)::(get|operator bool)
  loads: this
  source: &pointers libstdc++ 12 <bits/unique_ptr.h> and <bits/shared_ptr_base.h>
- match: std::operator!=
  signature: ^(unique|shared)_ptr, (_|nullptr_t)$
  tells_filled: 1
  follow_body: true
  source: *pointers
- match: std::operator==
  signature: ^(unique|shared)_ptr, (_|nullptr_t)$
  tells_empty: 1
  follow_body: true
  source: *pointers
- match: std::(unique_ptr|shared_ptr|__shared_ptr)::swap
  swaps: this
  value: 1
  source: *pointers

# shared_ptr. The constructor that make_shared calls has no row: its body builds the object.
- match: std::shared_ptr::shared_ptr
  signature: ^$
  sets: this
  source: &shared libstdc++ 12 <bits/shared_ptr.h> and <bits/shared_ptr_base.h>
- match: std::shared_ptr::shared_ptr
  signature: ^shared_ptr,
  sets: this
  value: 2
  source: *shared
- match: std::shared_ptr::shared_ptr
  signature: ^(shared|weak)_ptr\b
  copies: this
  value: 1
  source: *shared
- match: std::shared_ptr::shared_ptr
  signature: ^unique_ptr$
  moves: this
  value: 1
  source: *shared
- match: std::shared_ptr::shared_ptr
  signature: ','
  unless_signature: ^_Sp_
  sets: this
  value: 1
  deleter: 2
  source: *shared
- match: std::shared_ptr::shared_ptr
  unless_signature: ^_Sp_
  sets: this
  value: 1
  source: *shared
- match: std::shared_ptr::~shared_ptr|std::__shared_ptr::~__shared_ptr
  shared_owner: true
  source: *shared
- match: std::(__)?shared_ptr::reset
  signature: ^$
  shared_owner: true
  sets: this
  source: *shared
- match: std::(__)?shared_ptr::reset
  signature: ','
  shared_owner: true
  sets: this
  value: 1
  deleter: 2
  source: *shared
- match: std::(__)?shared_ptr::reset
  shared_owner: true
  sets: this
  value: 1
  source: *shared
- match: std::(__)?shared_ptr::operator=
  signature: ^unique_ptr$
  shared_owner: true
  moves: this
  value: 1
  source: *shared
- match: std::(__)?shared_ptr::operator=
  shared_owner: true
  copies: this
  value: 1
  source: *shared

# Growing a container moves its elements and destroys only the empty shells.
- match: "std::(vector|deque|(forward_)?list|(priority_)?queue|stack|(unordered_)?(multi)?(map|set))\
    ::(push(_back|_front)?|(try_)?emplace\\w*|insert(_after)?|reserve|rehash)"
  consumes: true
  follow_body: true
  source: &containers libstdc++ 12 <bits/stl_vector.h>, <bits/stl_map.h> and their neighbours
- match: std::(unordered_)?map::operator\[\]|std::make_(unique|shared|pair|tuple|optional)|std::allocate_shared
  consumes: true
  follow_body: true
  source: *containers
- match: std::(list|queue)::empty
  tells_empty: this
  follow_body: true
  source: *containers

# Destroying a jthread, or the future of std::async, waits for its thread.
- match: "std::(vector|deque|(forward_)?list|queue|stack|optional|__optional_destruct_base|(unordered_)?(multi)?map)\
    ::(clear|erase|pop(_back|_front)?|reset|operator=|~\\w+)"
  joins_held: this
  follow_body: true
  source: *containers

# Strings and paths cannot be made from a null pointer.
- match: std::basic_string::(basic_string|operator\+?=|assign|append|compare)|std::basic_string_view::basic_string_view
  signature: ^_(, allocator)?$
  dereferences: 1
  source: &string libstdc++ 12 <bits/basic_string.h>
- match: std::operator(\+|==|!=)
  signature: ^basic_string, _$
  dereferences: 2
  source: *string
- match: std::operator(\+|==|!=)
  signature: ^_, basic_string$
  dereferences: 1
  source: *string
- match: std::filesystem::path::(path|operator[/+]?=|assign|append|concat)
  signature: ^_(, format)?$
  dereferences: 1
  by_reference: true
  source: libstdc++ 12 <bits/fs_path.h>

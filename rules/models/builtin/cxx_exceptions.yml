# What the C++ standard library throws on bad input. Running out of memory, size limits, empty functions and
# failed locks or joins do not count, so they have no rows.

- match: std::terminate
  exits: abrupt
  always: true
  source: libstdc++ 12 <exception>
- match: std::(vector|deque|array|span|basic_string(_view)?|(unordered_|flat_)?map)::at
  throws: &out_of_range [std::out_of_range, std::logic_error, std::exception]
  unless_inspected: this
  follow_body: true
  source: the uses of __throw_out_of_range in libstdc++ 12 and libc++ 22
- match: std::sto(i|u?ll?|f|d|ld)
  throws: [[std::invalid_argument, std::logic_error, std::exception], *out_of_range]
  source: libstdc++ 12 <ext/string_conversions.h>
- match: std::optional::value
  throws: [std::bad_optional_access, std::exception]
  unless_inspected: this
  follow_body: true
  source: <optional> in libstdc++ 12 and libc++ 22
- match: std::expected::value
  throws: [std::bad_expected_access, std::exception]
  unless_inspected: this
  reports_failure: true
  follow_body: true
  source: <expected> in libstdc++ 12 and libc++ 22
- match: std::get
  signature: ^variant$
  throws: [std::bad_variant_access, std::exception]
  unless_inspected: 1
  follow_body: true
  source: &variant <variant> in libstdc++ 12 and libc++ 22
- match: std::(holds_alternative|get_if)
  inspects: 1
  follow_body: true
  source: *variant
- match: std::enable_shared_from_this::shared_from_this
  points_to_this: true
  throws: [std::bad_weak_ptr, std::exception]
  in_destructor: true
  follow_body: true
  source: libstdc++ 12 <bits/shared_ptr.h> and <bits/shared_ptr_base.h>
- match: std::(vector|deque|(unordered_)?map)::size|std::optional::(has_value|operator bool)
  inspects: this
  tells_filled: this
  follow_body: true
  source: the observers of those classes in libstdc++ 12
- match: std::(vector|deque|(unordered_)?map)::empty
  inspects: this
  tells_empty: this
  follow_body: true
  source: the observers of those classes in libstdc++ 12
- match: "std::(vector|deque|array|span|basic_string(_view)?|(unordered_|flat_)?map|optional|expected|variant)\
    ::(size|length|empty|count|contains|find|has_value|operator bool|index)"
  inspects: this
  follow_body: true
  source: the observers of those classes in libstdc++ 12
- match: std::(s?size|empty)
  inspects: 1
  follow_body: true
  source: libstdc++ 12 <bits/range_access.h>
- match: std::any_cast  # the overloads for pointers are noexcept
  throws: [std::bad_any_cast, std::bad_cast, std::exception]
  source: libstdc++ 12 <any>
- match: std::basic_regex::(basic_regex|assign)
  signature: ^basic_string  # a plain character pointer is nearly always a literal, and so known to be good
  throws: [std::regex_error, std::runtime_error, std::exception]
  computes: true
  source: libstdc++ 12 <bits/regex.h> and <bits/regex_error.h>
- match: std::rethrow_exception
  throws: std::exception
  always: true
  source: libstdc++ 12 <bits/exception_ptr.h>
- match: std::throw_with_nested
  throws: [std::exception, std::nested_exception]
  class_of: 1
  always: true
  source: libstdc++ 12 <bits/nested_exception.h>
- match: "std::filesystem::(absolute|(weakly_)?canonical|copy(_file|_symlink)?|current_path|equivalent|exists\
    |create_(directories|directory|directory_symlink|hard_link|symlink)|file_size|hard_link_count\
    |is_(block_file|character_file|directory|empty|fifo|other|regular_file|socket|symlink)|last_write_time\
    |permissions|proximate|read_symlink|relative|remove(_all)?|rename|resize_file|space|(symlink_)?status\
    |temp_directory_path|(recursive_)?directory_iterator::operator\\+\\+)"
  unless_signature: error_code|file_status
  throws: &filesystem_error [std::filesystem::filesystem_error, std::system_error, std::runtime_error, std::exception]
  source: libstdc++ 12 <bits/fs_ops.h> and <bits/fs_dir.h>
- match: std::filesystem::(recursive_)?directory_iterator::(recursive_)?directory_iterator
  signature: ^path
  unless_signature: error_code
  throws: *filesystem_error
  source: libstdc++ 12 <bits/fs_dir.h>

- match: "boost::filesystem::((weakly_)?canonical|copy(_directory|_file|_symlink)?|current_path|equivalent|exists\
    |create_(directories|directory|directory_symlink|hard_link|symlink)|file_size|hard_link_count\
    |is_(directory|empty|other|regular_file|symlink)|last_write_time|permissions|read_symlink|relative\
    |remove(_all)?|rename|resize_file|space|(symlink_)?status|temp_directory_path|unique_path)"
  unless_signature: error_code|file_status
  throws: &boost_error [boost::filesystem::filesystem_error, boost::system::system_error, std::runtime_error,
                        std::exception]
  source: Boost 1.74 <boost/filesystem/operations.hpp> and <boost/filesystem/exception.hpp>
- match: boost::filesystem::(recursive_)?directory_iterator::(recursive_)?directory_iterator
  signature: ^path
  unless_signature: error_code
  throws: *boost_error
  source: Boost 1.74 <boost/filesystem/directory.hpp>

# Boost throws these where the standard library's twins would: for failed locks and joins, and empty functions.
- match: boost::throw_exception
  signature: ^(lock_error|thread_resource_error|condition_error|bad_function_call)\b
  never_throws: true
  source: Boost 1.74 <boost/thread/lock_types.hpp>, <boost/thread/detail/thread.hpp> and <boost/function.hpp>
# And these where printf would misbehave: for a format that does not fit its arguments.
- match: boost::throw_exception
  signature: ^(bad_format_string|too_few_args|too_many_args)\b
  never_throws: true
  source: Boost 1.74 <boost/format/exceptions.hpp>, <boost/format/parsing.hpp> and <boost/format/feed_args.hpp>

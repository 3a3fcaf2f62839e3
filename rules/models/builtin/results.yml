# Functions of which only the result is described. These rows come last, so that any other takes precedence.

# Calls that Linux completes whenever their arguments are valid
- match: "pthread_(mutex|rwlock|cond|barrier)?attr_(init|destroy|[gs]et\\w+)|pthread_barrier_(init|destroy)\
    |pthread_(sigmask|setcancel(state|type))"
  fails_only_on_misuse: true
  source: glibc 2.36 <pthread.h> and <bits/sigthread.h>
- match: mtx_destroy|cnd_init
  fails_only_on_misuse: true
  source: glibc 2.36 <threads.h>
- match: sem_(destroy|getvalue)
  fails_only_on_misuse: true
  source: glibc 2.36 <semaphore.h>
- match: raise|sig(altstack|procmask|pending|interrupt|ismember|(empty|fill|add|del)set)
  fails_only_on_misuse: true
  source: glibc 2.36 <signal.h>
- match: clock_get(time|res)|gettimeofday|time|timespec_get|times|clock|(gm|local)time(_r)?
  fails_only_on_misuse: true
  source: glibc 2.36 <time.h>, <sys/time.h> and <sys/times.h>
- match: getrlimit(64)?|getrusage|sysconf|getpagesize|uname|umask|get(e?[ug]id|ppid|pgrp)
  fails_only_on_misuse: true
  source: glibc 2.36 <sys/resource.h>, <unistd.h>, <sys/utsname.h>, <sys/stat.h> and <sched.h>
- match: fcntl(64)?|fileno
  fails_only_on_misuse: true
  source: glibc 2.36 <fcntl.h> and <stdio.h>
- match: (__builtin_)?(v?sn?printf|__v?sn?printf_chk)
  fails_only_on_misuse: true
  source: glibc 2.36 <stdio.h> and <bits/stdio2.h>
- match: "apr_thread_(mutex|rwlock|cond)_(create|destroy)\
    |apr_thread_(join|detach|once(_init)?)|apr_threadattr_\\w+|apr_threadkey_private_(create|delete|[gs]et)\
    |apr_time_now|apr_v?snprintf"
  fails_only_on_misuse: true
  source: APR 1.7 <apr_thread_mutex.h>, <apr_thread_rwlock.h>, <apr_thread_cond.h>, <apr_thread_proc.h> and others

# Questions about how a call outside the program went
- match: std::basic_ios::(fail|good|bad|eof|operator bool|operator!)|std::basic_([io]?fstream|filebuf)::is_open
  reports_failure: true
  source: libstdc++ 12 <bits/basic_ios.h> and <fstream>
- match: std::(getline|operator>>)
  signature: basic_istream
  reads_stream: 1
  reports_failure: true
  source: libstdc++ 12 <bits/basic_string.h>
- match: std::basic_istream::(operator>>|read|get(line)?|peek)
  reads_stream: this
  reports_failure: true
  source: libstdc++ 12 <istream>
- match: std::error_code::(operator bool|value)
  reports_failure: true
  source: libstdc++ 12 <system_error>

# Computations. Parsers such as strtol are not among them: what they are given comes from outside.
- match: "(__builtin_)?(mem(r?chr|mem|set|pcpy)|rawmemchr|strchrnul|str(coll|verscmp)|bcmp|r?index\
    |wcs(n?len|n?(case)?cmp|r?chr|str|c?spn)|wmem(cmp|chr))"
  computes: true
  source: glibc 2.36 <string.h>, <strings.h> and <wchar.h>
- match: "isw?(alnum|alpha|blank|cntrl|x?digit|graph|lower|print|punct|space|upper)|(is|to)ascii|tow?(lower|upper)\
    |__ctype_(b|tolower|toupper)_loc"
  computes: true
  source: glibc 2.36 <ctype.h> and <wctype.h>
- match: (__builtin_)?(l{0,2}|imax)(abs|div)|difftime
  computes: true
  source: glibc 2.36 <stdlib.h>, <inttypes.h> and <time.h>
- match: "(__builtin_)?(a?(sin|cos|tan)h?|atan2|exp(2|10|m1)?|log(2|10|1p|b)?|pow|sqrt|cbrt|hypot|erfc?|[lt]gamma\
    |ceil|floor|trunc|l{0,2}(round|rint)|nearbyint|f(abs|mod|min|max|dim|ma)|remainder|copysign|nextafter\
    |frexp|ldexp|modf|scalbl?n|ilogb)[fl]?"
  computes: true
  source: &math glibc 2.36 <math.h> and <bits/mathcalls.h>
- match: "(__builtin_|__)?(is(nan|inf(_sign)?|finite|normal|unordered|less(equal|greater)?|greater(equal)?)\
    |finite|signbit|fpclassify)[fl]?"
  computes: true
  source: *math
- match: hton[sl]|ntoh[sl]|__bswap_(16|32|64)|__uint(16|32|64)_identity|__builtin_bswap(16|32|64)
  computes: true
  source: glibc 2.36 <netinet/in.h>, <bits/byteswap.h> and <bits/uintn-identity.h>
- match: "(__builtin_)?ffsl{0,2}|__builtin_(clz|ctz|clrsb|popcount|parity)l{0,2}\
    |__builtin_[su]?(add|sub|mul)l{0,2}_overflow"
  computes: true
  source: glibc 2.36 <strings.h>, and the builtins' uses in libstdc++ 12 <bit> and <charconv>

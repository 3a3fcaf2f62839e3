# Calls that can block for ever, and what ends them. Headers are those of glibc 2.36 and libstdc++ 12.

# Waiting for something outside the program
- match: accept4?
  blocks: true
  reads_descriptor: 1
  source: &socket glibc <sys/socket.h>
- match: recv(from)?
  blocks: true
  value: 4
  mask: 64  # MSG_DONTWAIT
  reads_descriptor: 1
  source: *socket
- match: recvmsg
  blocks: true
  value: 3
  mask: 64
  reads_descriptor: 1
  source: *socket
- match: readv?|eventfd_read
  reads_descriptor: 1
  source: glibc <unistd.h>, <sys/uio.h> and <sys/eventfd.h>
- match: poll
  blocks: true
  value: 3
  equals: -1
  source: &poll glibc <poll.h>
- match: ppoll
  blocks: true
  value: 3
  equals: 0
  source: *poll
- match: epoll_p?wait
  blocks: true
  value: 4
  equals: -1
  source: glibc <sys/epoll.h>
- match: p?select
  blocks: true
  value: 5
  equals: 0
  source: glibc <sys/select.h>
- match: pause|sigwait(info)?|sigsuspend|getchar(_unlocked)?|(__isoc99_)?scanf
  blocks: true
  source: glibc <unistd.h>, <signal.h> and <stdio.h>
- match: mq_receive
  reads_descriptor: 1
  source: glibc <mqueue.h>
- match: msgrcv
  blocks: true
  value: 5
  mask: 2048  # IPC_NOWAIT
  source: glibc <sys/msg.h>
- match: waitpid
  blocks: true
  value: 3
  mask: 1  # WNOHANG
  source: glibc <sys/wait.h>
- match: flock
  blocks: true
  value: 2
  mask: 12  # LOCK_NB and LOCK_UN
  source: glibc <sys/file.h>
- match: f?getc|(__isoc99_)?fscanf
  reads_stream: 1
  source: &stdio glibc <stdio.h>
- match: fgets|getline
  reads_stream: 3
  source: *stdio
- match: fread|getdelim
  reads_stream: 4
  source: *stdio
- match: (open(at)?|creat|mko?stemp)(64)?|shm_open|memfd_create
  opens_file: true
  source: glibc <fcntl.h>, <stdlib.h> and <sys/mman.h>

# Ending such a wait. Closing or writing to one end of a pipe wakes the reader of the other.
- match: close
  closes_descriptor: 1
  source: close(2)
- match: shutdown|writev?|send(to|msg)?|connect|eventfd_write|mq_send|msgsnd|timerfd_settime|kill|pthread_kill
  interrupts: 1
  source: glibc <unistd.h>, <sys/socket.h>, <signal.h> and others

# Destroying a condition variable
- match: cnd_destroy
  destroys_condition: 1
  fails_only_on_misuse: true
  source: glibc's sysdeps/pthread/cnd_destroy.c
- match: uv_cond_destroy|SDL_Destroy(Cond|Condition)
  destroys_condition: 1
  source: libuv and SDL, whose functions call pthread_cond_destroy
- match: std::condition_variable(_any)?::~condition_variable(_any)?
  destroys_condition: this
  source: libstdc++ 12 <condition_variable>

- match: std::promise::get_future
  future_of: this
  source: libstdc++ 12 <future>

# Pauses
- match: sched_yield
  pauses: true
  fails_only_on_misuse: true
  source: glibc <sched.h>
- match: "u?sleep|(clock_)?nanosleep|thrd_(sleep|yield)|pthread_yield|g_usleep|SDL_Delay|uv_sleep\
    |std::this_thread::(yield|sleep_(for|until))"
  pauses: true
  source: glibc <unistd.h>, <time.h> and <threads.h>, libstdc++ 12 <thread>, GLib, SDL and libuv

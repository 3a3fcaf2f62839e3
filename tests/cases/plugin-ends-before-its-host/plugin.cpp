void note();

static struct Session {
  ~Session() { note(); }
} session;

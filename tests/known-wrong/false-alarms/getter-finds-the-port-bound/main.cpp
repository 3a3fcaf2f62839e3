// rule: throwing-dealloc
// fails: crash
// verdict: plausible
// A getter binds the port on first use, which can throw. The destructor calls it only if there is a socket, and a
// socket is kept only with a port. The bug keeps the socket when binding fails.
#include <cstdlib>

struct NoPort {};

class Link {
  int socket = 0, port = 0;

public:
  void bind() {
    socket = 3;
    const char *free_port = std::getenv("CASE_FREE_PORT");
    if (!free_port) {
#ifdef FIXED
      socket = 0;
#endif
      throw NoPort(); // HERE
    }
    port = 1024 + *free_port;
  }
  int bound_port() {
    if (!port)
      bind();
    return port;
  }
  ~Link();
};

int last_closed;

Link::~Link() {
  if (socket)
    last_closed = bound_port();
}

Link *link_new() { return new Link; }
void link_delete(Link *link) { delete link; }

bool link_open(Link *link) {
  try {
    link->bind();
    return true;
  } catch (const NoPort &) {
    return false;
  }
}

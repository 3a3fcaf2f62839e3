// rule: join-deadlock
// fails: crash
// A session's thread takes its own entry out of the server's map, and the destructor joins that thread. The fix's thread
// only says that it is over, and the main thread erases it.
#include <map>
#include <memory>
#include <semaphore.h>
#include <thread>

static sem_t go, over;

struct Session;

struct Server {
  void add(int id);
  void drop(int id);
  std::map<int, std::unique_ptr<Session>> sessions;
};

struct Session {
  Session(Server &server, int id) : server(server), id(id), thread(&Session::serve, this) {}
  ~Session() { thread.join(); } // HERE
  void serve() {
    sem_wait(&go);
#ifndef FIXED
    server.drop(id); // HERE
#endif
    sem_post(&over);
  }
  Server &server;
  int id;
  std::thread thread;
};

void Server::add(int id) { sessions[id] = std::make_unique<Session>(*this, id); }
void Server::drop(int id) { sessions.erase(id); }

int main() {
  sem_init(&go, 0, 0);
  sem_init(&over, 0, 0);
  Server server;
  server.add(7);
  sem_post(&go);
  sem_wait(&over);
  server.drop(7);
}

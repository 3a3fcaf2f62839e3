// The host sends one request before the quit, and one more from its own exit handler unless the requests have ended.
#include <atomic>
#include <cstdlib>
#include <semaphore.h>

static sem_t requests, replies;
static std::atomic<bool> has_ended;

static void round_trip() {
  if (has_ended)
    return;
  sem_post(&requests);
  sem_wait(&replies);
}

void prepare_host() {
  sem_init(&requests, 0, 0);
  sem_init(&replies, 0, 0);
  std::atexit(round_trip);
}

bool next_request() {
  sem_wait(&requests);
  return !has_ended;
}

void reply(int) { sem_post(&replies); }

void end_requests() {
  has_ended = true;
  sem_post(&requests);
}

bool quit_requested() {
  round_trip();
  return true;
}

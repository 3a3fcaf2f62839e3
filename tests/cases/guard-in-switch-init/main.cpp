// rule: self-deadlock
// fails: hang
// A guard in the init statement of a switch holds its lock through every case. One case takes the lock again.
#include <mutex>

static std::mutex dial;
static int turns;

static void turn() {
#ifndef FIXED
    std::lock_guard<std::mutex> hold(dial);
#endif
    turns++;
}

int main(int argc, char **) {
    switch (std::lock_guard<std::mutex> hold(dial); argc) {
    case 1:
        turn(); // HERE
    }
}

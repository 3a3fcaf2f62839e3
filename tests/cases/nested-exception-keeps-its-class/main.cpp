// rule: throwing-dealloc
// fails: crash
// throw_with_nested throws a runtime_error, which a clause for the inner exception's class does not take. The fix
// catches it by its own class in one place, and as a nested_exception in the other.
#include <cstdio>
#include <stdexcept>

static void store(int room) {
    try {
        if (room < 4)
            throw std::length_error("full");
    } catch (const std::logic_error &) {
        std::throw_with_nested(std::runtime_error("cannot store")); // HERE
    }
}

struct Draft {
    int room;
    ~Draft() {
        try {
            store(room); // HERE
#ifdef FIXED
        } catch (const std::runtime_error &) {
#else
        } catch (const std::logic_error &) {
#endif
            std::puts("draft lost");
        }
    }
};

struct Backup {
    int room;
    ~Backup() {
        try {
            store(room);
        } catch (const std::nested_exception &) {
            std::puts("backup lost");
        }
    }
};

int main(int argc, char **) {
    Draft draft{argc};
    Backup backup{argc};
}

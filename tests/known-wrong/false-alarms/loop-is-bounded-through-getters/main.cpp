// rule: lock-leak
// fails: hang
// A loop under a lock calls at() through one getter, and is bounded by size() through another.
// The bug goes one too far.
#include <pthread.h>
#include <vector>

struct Shelf {
    int count() const { return weights.size(); }
    int weight(int index) const { return weights.at(index); }
    std::vector<int> weights;
};

static pthread_mutex_t shelf_lock = PTHREAD_MUTEX_INITIALIZER;

int total(const Shelf &shelf)
{
    int sum = 0;
    pthread_mutex_lock(&shelf_lock);
#ifdef FIXED
    for (int i = 0; i < shelf.count(); i++)
#else
    for (int i = 0; i <= shelf.count(); i++)
#endif
        sum += shelf.weight(i); // HERE
    pthread_mutex_unlock(&shelf_lock);
    return sum;
}

int main()
{
    Shelf shelf;
    for (int round = 0; round < 2; round++) {
        try {
            total(shelf);
        } catch (...) {
        }
    }
}

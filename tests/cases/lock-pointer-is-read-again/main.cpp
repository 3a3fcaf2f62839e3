// rule: lock-leak
// fails: hang
// The directory's mutex is reached through a pointer, which a call in between may change. Its unlock is not that
// of the journal's, which a guard holds. Only the early return leaves the directory locked.
#include <mutex>

struct Directory {
    std::mutex *mutex = nullptr;
    std::mutex *journal = nullptr;
    int entries = 0;
    void prepare();
    bool announce(int count);
};

int capacity();

bool Directory::announce(int count)
{
    mutex->lock();  // HERE
    std::lock_guard<std::mutex> guard(*journal);
    prepare();
#ifndef FIXED
    if (count > capacity())
        return false;  // HERE
#endif
    entries += count;
    mutex->unlock();
    if (entries > capacity())
        return false;
    return true;
}

void Directory::prepare()
{
    if (capacity() < 0) {
        mutex = new std::mutex;
        journal = new std::mutex;
    }
}

int main()
{
    Directory directory;
    directory.mutex = new std::mutex;
    directory.journal = new std::mutex;
    directory.announce(9);
    directory.announce(1);
}

// rule: exit-deadlock
// fails: hang
// Readers count themselves in a word unless it has the mark of a writer. A reader exits, and the exit
// handler wants to write. In the fix it only reads.
#include <atomic>
#include <cstdlib>

class Table {
public:
    bool try_read()
    {
        unsigned seen = users_.load();
        return seen != WRITER && users_.compare_exchange_weak(seen, seen + 1);
    }
    void read()
    {
        while (!try_read())
            ;
    }
    void end_read() { users_.fetch_sub(1); }
    void write()
    {
        for (unsigned none = 0; !users_.compare_exchange_weak(none, WRITER);)
            none = 0;
    }
    void end_write() { users_.store(0); }

private:
    static constexpr unsigned WRITER = ~0U;
    std::atomic<unsigned> users_{0};
};

static Table table;

static void at_end()
{
#ifdef FIXED
    table.read();
    table.end_read();
#else
    table.write();
    table.end_write();
#endif
}

int main(int argc, char **)
{
    table.write();
    table.end_write();
    std::atexit(at_end);
    table.read();
    if (argc < 4)
        std::exit(0); // HERE
    table.end_read();
}

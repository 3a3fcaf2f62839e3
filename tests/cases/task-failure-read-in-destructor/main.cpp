// rule: throwing-dealloc
// fails: crash
// A task cannot open its file, and get() throws that again in a destructor.
#include <cstdio>
#include <future>
#include <stdexcept>

static void write_journal() {
    std::FILE *file = std::fopen("no/such/folder/journal", "w");
    if (!file)
        throw std::runtime_error("cannot write the journal");
    std::fclose(file);
}

struct Journal {
    std::future<void> writing;
    Journal() : writing(std::async(std::launch::async, write_journal)) {}
    ~Journal() {
#ifdef FIXED
        try {
            writing.get();
        } catch (const std::exception &) {
        }
#else
        writing.get(); // HERE
#endif
    }
};

int main() { Journal journal; }

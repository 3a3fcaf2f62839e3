// rule: throwing-dealloc
// fails: crash
// verdict: plausible
// Discarding more than is left throws. The destructor discards just what a getter says is left. The bug adds one.
struct Overrun {};

class Reader {
public:
    Reader(const char *from, const char *to) : next(from), last(to) {}
    ~Reader()
    {
#ifdef FIXED
        discard(left());
#else
        discard(left() + 1); // HERE
#endif
    }
    unsigned long left() const { return last - next; }
    void discard(unsigned long count)
    {
        if (count > (unsigned long)(last - next))
            throw Overrun();
        next += count;
    }

private:
    const char *next, *last;
};

int main(int argc, char **argv)
{
    Reader reader(argv[0], argv[0] + argc);
}

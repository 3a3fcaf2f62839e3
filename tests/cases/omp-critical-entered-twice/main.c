// rule: self-deadlock
// fails: hang
// flags: -fopenmp
// All critical sections with no name share one lock, and one of them calls into another. The fix names the inner one.
static int hits;

static void count(void) {
#ifdef FIXED
#pragma omp critical(counter)
    hits++;
#else
#pragma omp critical
    hits++;
#endif
}

int main(void) {
    for (int i = 0; i < 4; i++) {
#pragma omp critical
        count(); // HERE
    }
    return 0;
}

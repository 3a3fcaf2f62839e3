// rule: lock-leak
// fails: hang
// A callee releases the spin lock by another name when it frees the object, and says so. One other way out
// leaves it held. The fix releases it there.
#include <stdlib.h>

struct latch {
    int taken;
};
struct handle {
    struct latch latch;
    int users;
};
struct request {
    struct handle *handle;
};

struct handle *handle_of(const struct request *request);

static void latch_take(struct latch *latch)
{
    while (!__sync_bool_compare_and_swap(&latch->taken, 0, 1))
        continue;
}

static void latch_drop(struct latch *latch)
{
    __atomic_store_n(&latch->taken, 0, __ATOMIC_RELEASE);
}

static int finish_if_unused(struct request *request)
{
    if (--request->handle->users)
        return 0;
    latch_drop(&request->handle->latch);
    return 1;
}

void complete(struct request *request, int failed)
{
    struct handle *handle = handle_of(request);
    latch_take(&handle->latch);
    if (finish_if_unused(request))
        return;
    if (failed) {
#ifdef FIXED
        latch_drop(&handle->latch);
#endif
        return; // HERE
    }
    latch_drop(&handle->latch);
}

int main(int argc, char **argv)
{
    struct handle handle = {{0}, 2};
    struct request request = {&handle};
    complete(&request, argc);
    complete(&request, !argv);
}

// rule: init-order
// fails: status
// A number that a call computes is still zero when another file reads it. The fix makes the call constexpr.
extern const long page_size;

static const long buffer_size = page_size * 4; // HERE

int main() { return buffer_size ? 0 : 1; }

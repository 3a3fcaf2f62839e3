#include <cstdlib>

bool is_metered;
void need_licence();

void *operator new(std::size_t size) {
    if (is_metered)
        need_licence();
    return std::malloc(size);
}

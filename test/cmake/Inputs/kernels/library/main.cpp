#include "store_kernels.h"

#include <cstdio>

int main()
{
    long results[2];
    void *memory;
    if (ptx2gcn_alloc(sizeof results, &memory))
        return 1;
    long *device = static_cast<long *>(memory);
    if (launch_store({1, 1, 1}, {1, 1, 1}, 0, nullptr, device, 7) ||
        launch_store({1, 1, 1}, {1, 1, 1}, 0, nullptr, device + 1, size_t{8}) ||
        ptx2gcn_copy(results, device, sizeof results))
        return 1;
    std::printf("%ld %ld\n", results[0], results[1]);
}

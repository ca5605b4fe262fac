#include "store_kernels.h"

int main(void)
{
    ptx2gcn_dim one = {1, 1, 1};
    return launch_store(one, one, 0, NULL, NULL, one);
}

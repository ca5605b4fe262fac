#include "kernels_kernels.h"

#include <stdio.h>

int main(void)
{
    float values[2] = {3, 10};
    ptx2gcn_dim one = {1, 1, 1};
    void *device;
    if (ptx2gcn_alloc(sizeof values, &device) || ptx2gcn_copy(device, values, sizeof values) ||
        launch_saxpy(one, one, 0, NULL, 1, 2, device, (float *)device + 1) ||
        ptx2gcn_copy(values, device, sizeof values)) {
        fprintf(stderr, "%s\n", ptx2gcn_error_message());
        return 1;
    }
    printf("%g\n", values[1]);
    return 0;
}

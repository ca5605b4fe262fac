#include "pair.h"
#include "typed_kernels.h"

#include <stdio.h>

static int run(int device)
{
    ptx2gcn_dim one = {1, 1, 1};
    ptx2gcn_module *module;
    void *memory, *variable;
    double results[9];
    int value;
    if (ptx2gcn_device_select(device) || ptx2gcn_alloc(sizeof results, &memory))
        return 1;
    double *out = memory;
    if (launch_settings(one, one, 0, NULL, out) ||
        launch_mixed_scalars(one, one, 0, NULL, out + 3, -5, 2.5, 1ULL << 40, true) ||
        launch_by_value(one, one, 0, NULL, out + 6, &(struct pair){4, 1.5}) ||
        launch_times_double_2(one, one, 0, NULL, out + 7, 21) ||
        launch__Z10overloadedPdi(one, one, 0, NULL, out + 8, 7) ||
        ptx2gcn_copy(results, out, sizeof results) ||
        ptx2gcn_embedded_module(&app_typed_kernels, &module) ||
        ptx2gcn_module_variable(module, "variable", &variable, NULL) ||
        ptx2gcn_copy(&value, variable, sizeof value))
        return 1;
    printf("device %d:", device);
    for (int i = 0; i < 9; i++)
        printf(" %.13g", results[i]);
    printf(" %d\n", value);
    return 0;
}

int main(void)
{
    int failed = run(0) || run(1);
    if (failed)
        fprintf(stderr, "%s\n", ptx2gcn_error_message());
    return failed;
}

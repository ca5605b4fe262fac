#include <ptx2gcn/runtime.h>

#include <stdio.h>

static int report(const ptx2gcn_kernel *kernel, unsigned addend)
{
    ptx2gcn_dim one = {1, 1, 1};
    int error = ptx2gcn_launch(kernel, one, one, 0, NULL, (void *[]){&addend});
    return error ? error : ptx2gcn_synchronize();
}

int main(int argc, char **argv)
{
    ptx2gcn_module *module;
    ptx2gcn_kernel *kernel;
    void *base;
    if (argc != 2 || ptx2gcn_module_open_file(argv[1], &module) ||
        ptx2gcn_module_kernel(module, "report", &kernel) || report(kernel, 2) ||
        ptx2gcn_module_variable(module, "base", &base, NULL) ||
        ptx2gcn_copy(base, &(unsigned){100}, sizeof(unsigned)) || report(kernel, 3)) {
        fprintf(stderr, "%s\n", ptx2gcn_error_message());
        return 1;
    }
    printf("trap %d\n", report(kernel, 0));
    ptx2gcn_module_close(module);
    return 0;
}

#include <ptx2gcn/compiler.h>
#include <ptx2gcn/runtime.h>

int main(int argc, char **argv)
{
    ptx2gcn_compiler *compiler = ptx2gcn_compiler_create();
    const void *data;
    size_t size;
    ptx2gcn_module *module;
    ptx2gcn_kernel *kernel;
    return argc != 2 || !ptx2gcn_compiler_add_file(compiler, argv[1]) ||
           !ptx2gcn_compile_to_memory(compiler, &data, &size) ||
           ptx2gcn_module_open(data, size, &module) ||
           ptx2gcn_module_kernel(module, "saxpy", &kernel);
}

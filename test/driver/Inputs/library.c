/* library PTX: uses the compiler library, and writes a code object to standard output. */
#include "ptx2gcn/compiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition)

static void expect(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

static void refuse_bad_text(void)
{
    static const char text[] = ".version 7.0\nnonsense";
    const void *data;
    size_t size;
    ptx2gcn_compiler *compiler = ptx2gcn_compiler_create();
    EXPECT(!ptx2gcn_compile_to_memory(compiler, &data, &size));
    EXPECT(ptx2gcn_compiler_add_memory(compiler, "typed", text, sizeof text));
    EXPECT(!ptx2gcn_compile_to_memory(compiler, &data, &size) && !data);
    EXPECT(strstr(ptx2gcn_compiler_errors(compiler), "typed:2:1: error:"));
    ptx2gcn_compiler_destroy(compiler);
}

int main(int argc, char **argv)
{
    EXPECT(argc == 2);
    refuse_bad_text();

    const void *data;
    size_t size;
    ptx2gcn_compiler *compiler = ptx2gcn_compiler_create();
    EXPECT(ptx2gcn_compiler_add_file(compiler, argv[1]));
    EXPECT(ptx2gcn_compiler_set_targets(compiler, "RX 580"));
    ptx2gcn_compiler_set_emit(compiler, PTX2GCN_EMIT_ASM);
    EXPECT(ptx2gcn_compile_to_memory(compiler, &data, &size) && strstr(data, "s_endpgm"));
    EXPECT(!*ptx2gcn_compiler_errors(compiler));

    EXPECT(!ptx2gcn_compiler_set_targets(compiler, "gfx1100,nonsense"));
    ptx2gcn_compiler_set_emit(compiler, PTX2GCN_EMIT_HSACO);
    EXPECT(ptx2gcn_compile_to_memory(compiler, &data, &size));
    fwrite(data, 1, size, stdout);
    ptx2gcn_compiler_destroy(compiler);
    return 0;
}

#include "signature.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* From the Itanium C++ ABI, by which CUDA mangles the names of kernels on every system. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

/* The words of the types that mean the same in any C or C++ program. */
static const char *const BUILT_IN[] = {"void",   "bool",     "char",  "short",
                                       "int",    "long",     "float", "double",
                                       "signed", "unsigned", "const", "volatile"};

char *signature_identifier(const char *text, size_t length, struct arena *arena)
{
    char *identifier = arena_alloc(arena, length + 2), *out = identifier;
    for (size_t i = 0; i < length; i++)
        if (isalnum((unsigned char)text[i]) || text[i] == '_')
            *out++ = text[i];
        else if (out == identifier || out[-1] != '_')
            *out++ = '_';
    if (out > identifier + 1 && out[-1] == '_' && text[length - 1] != '_')
        out[-1] = 0;
    return identifier;
}

static bool is_built_in(const char *type)
{
    while (*(type += strspn(type, " *"))) {
        size_t length = strcspn(type, " *"), i = 0;
        while (i < COUNT_OF(BUILT_IN) &&
               (strncmp(type, BUILT_IN[i], length) != 0 || BUILT_IN[i][length]))
            i++;
        if (i == COUNT_OF(BUILT_IN))
            return false;
        type += length;
    }
    return true;
}

static const char *type_from_ptx(const struct kernel_param *param)
{
    unsigned long bits = strtoul(param->type + strcspn(param->type, "123456789"), NULL, 10);
    bool is_signed = param->type[0] == 's', is_float = param->type[0] == 'f';
    switch (bits == 8UL * param->size ? bits : 0) {
    case 8: return param->type[0] == 'b' ? NULL : is_signed ? "int8_t" : "uint8_t";
    case 16: return is_signed ? "int16_t" : "uint16_t";
    case 32: return is_float ? "float" : is_signed ? "int32_t" : "uint32_t";
    case 64: return is_float ? "double" : "ptx2gcn_word";
    default: return NULL;
    }
}

static const char *choose_type(const char *declared, const struct kernel_param *param)
{
    const char *from_ptx = type_from_ptx(param);
    if (!from_ptx || is_built_in(declared))
        return from_ptx ? declared : NULL;
    return declared[strlen(declared) - 1] == '*' ? "void const*" : from_ptx;
}

/* The last `stop` before `end` that is outside all brackets, or NULL. */
static const char *find_back(const char *start, const char *end, const char *stops)
{
    for (int depth = 0; end-- > start;) {
        if (depth == 0 && strchr(stops, *end))
            return end;
        depth += (strchr(")>]}", *end) != NULL) - (strchr("(<[{", *end) != NULL);
    }
    return NULL;
}

/* Reads "void scale<float>(float*, int)" from its end. Changes nothing if it does not fit. */
static void read_declaration(const char *text, const struct kernel_info *kernel,
                             struct arena *arena, struct signature *signature)
{
    const char *end = text + strlen(text) - 1, *open = find_back(text, end, "(");
    if (*end != ')' || !open)
        return;
    const char *name = strncmp(text, "void ", 5) == 0 ? text + 5 : text;
    signature->identifier = signature_identifier(name, open - name, arena);

    const char **types = arena_new(arena, const char *, kernel->param_count + 1);
    for (size_t i = kernel->param_count; i--;) {
        const char *before = find_back(open, end, ",(");
        if (!before || (before == open) != (i == 0))
            return;
        const char *type = before + 1 + (before[1] == ' ');
        if (type == end)
            return;
        types[i] = choose_type(arena_string(arena, type, end - type), &kernel->params[i]);
        end = before;
    }
    signature->types = types;
}

struct signature signature_of(const struct kernel_info *kernel, struct arena *arena)
{
    struct signature signature = {signature_identifier(kernel->name, strlen(kernel->name), arena),
                                  arena_new(arena, const char *, kernel->param_count + 1)};
    for (size_t i = 0; i < kernel->param_count; i++)
        signature.types[i] = type_from_ptx(&kernel->params[i]);
    /* Without the check, a kernel named "f" would be demangled as the type float. */
    char *declaration =
        strncmp(kernel->name, "_Z", 2) == 0 ? __cxa_demangle(kernel->name, NULL, NULL, NULL) : NULL;
    if (declaration)
        read_declaration(declaration, kernel, arena, &signature);
    free(declaration);
    return signature;
}

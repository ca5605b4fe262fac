#include "blas/blas.h"

#include <string.h>

enum {
    COMPUTE_16F = 64,
    COMPUTE_16F_PEDANTIC,
    COMPUTE_32F = 68,
    COMPUTE_32F_PEDANTIC,
    COMPUTE_64F,
    COMPUTE_64F_PEDANTIC,
    COMPUTE_32I,
    COMPUTE_32I_PEDANTIC,
    COMPUTE_32F_FAST_16F,
    COMPUTE_32F_FAST_16BF,
    COMPUTE_32F_FAST_TF32 = 77,
    COMPUTE_32F_EMULATED,
    COMPUTE_64F_EMULATED,
};

static const struct element_facts {
    const char *name;
    size_t size;
    enum element sum;
} ELEMENTS[ELEMENT_LIMIT] = {
    [ELEMENT_F16] = {"f16", 2, ELEMENT_F32}, [ELEMENT_BF16] = {"bf16", 2, ELEMENT_F32},
    [ELEMENT_F32] = {"f32", 4, ELEMENT_F32}, [ELEMENT_F64] = {"f64", 8, ELEMENT_F64},
    [ELEMENT_C32] = {"c32", 8, ELEMENT_C32}, [ELEMENT_C64] = {"c64", 16, ELEMENT_C64},
    [ELEMENT_I8] = {"i8", 1, ELEMENT_I32},   [ELEMENT_I32] = {"i32", 4, ELEMENT_I32},
};

/* 0 for a type that we lack. */
size_t element_size(enum element type)
{
    return (unsigned)type < ELEMENT_LIMIT ? ELEMENTS[type].size : 0;
}

const char *element_name(enum element type)
{
    return ELEMENTS[type].name;
}

enum element element_sum(enum element type)
{
    return ELEMENTS[type].sum;
}

/* The variants only allow less precision than we give. CUDA 10's programs pass an element type. */
static enum element scale_type(int compute_type, enum element in)
{
    switch (compute_type) {
    case COMPUTE_16F:
    case COMPUTE_16F_PEDANTIC: return ELEMENT_F16;
    case COMPUTE_32F:
    case COMPUTE_32F_PEDANTIC:
    case COMPUTE_32F_FAST_16F:
    case COMPUTE_32F_FAST_16BF:
    case COMPUTE_32F_FAST_TF32:
    case COMPUTE_32F_EMULATED: return in == ELEMENT_C32 ? in : ELEMENT_F32;
    case COMPUTE_64F:
    case COMPUTE_64F_PEDANTIC:
    case COMPUTE_64F_EMULATED: return in == ELEMENT_C64 ? in : ELEMENT_F64;
    case COMPUTE_32I:
    case COMPUTE_32I_PEDANTIC: return ELEMENT_I32;
    default: return compute_type;
    }
}

static bool can_hold(enum element type, enum element sum)
{
    return element_size(type) && type != ELEMENT_I8 && element_sum(type) == sum;
}

int product_check_types(const struct product *product, int compute_type, enum element *scale)
{
    enum element in = product->a.type;
    *scale = scale_type(compute_type, in);
    bool known = element_size(in) && in != ELEMENT_I32 && in == product->b.type;
    enum element sum = known ? element_sum(in) : in;
    if (known && can_hold(*scale, sum) && can_hold(product->c.type, sum) &&
        can_hold(product->d.type, sum) &&
        (!product->bias.data || can_hold(product->bias.type, sum)))
        return 0;
    return BLAS_LACKS("a matrix product with this combination of types");
}

int scalar_read(struct scalar *scalar, const void *value, enum element type, bool on_device)
{
    REQUIRE(value);
    *scalar = (struct scalar){.device = on_device ? value : NULL, .type = type};
    if (!on_device)
        memcpy(scalar->bytes, value, element_size(type));
    return 0;
}

struct scalar scalar_of(int value, enum element type)
{
    struct scalar scalar = {.type = type};
    if (type == ELEMENT_I32)
        memcpy(scalar.bytes, &value, sizeof value);
    else if (type == ELEMENT_F64 || type == ELEMENT_C64)
        memcpy(scalar.bytes, &(double){value}, sizeof(double));
    else
        memcpy(scalar.bytes, &(float){value}, sizeof(float));
    return scalar;
}

bool scalar_is(const struct scalar *scalar, int value)
{
    struct scalar other = scalar_of(value, scalar->type);
    return !scalar->device && !memcmp(scalar->bytes, other.bytes, sizeof other.bytes);
}

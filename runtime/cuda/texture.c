/* Texture and surface objects; format/texture.h has what kernels see of them. */
#include "format/texture.h"

#include "cuda/driver.h"

#include <search.h>
#include <string.h>

struct texture_object {
    struct resource resource;
    CUtexObject handle;
    CUDA_RESOURCE_DESC source;
    CUDA_TEXTURE_DESC sampler;
};

static struct os_lock lock;
static void *objects;

static int compare(const void *left, const void *right)
{
    const struct texture_object *a = left, *b = right;
    return (a->handle > b->handle) - (a->handle < b->handle);
}

static struct texture_object *find(CUtexObject handle)
{
    os_lock(&lock);
    struct texture_object **node =
        tfind(&(struct texture_object){.handle = handle}, &objects, compare);
    struct texture_object *object = node ? *node : NULL;
    os_unlock(&lock);
    return object;
}

static void release_object(struct resource *resource)
{
    struct texture_object *object = (struct texture_object *)resource;
    os_lock(&lock);
    tdelete(object, &objects, compare);
    os_unlock(&lock);
    hip.Free(as_pointer(object->handle));
    free(object);
}

static int describe_format(struct texture *texture, int format, unsigned channels)
{
    texture->kind = format >= CU_AD_FORMAT_HALF          ? TEXEL_FLOAT
                    : format >= CU_AD_FORMAT_SIGNED_INT8 ? TEXEL_SIGNED
                                                         : TEXEL_UNSIGNED;
    texture->channels = channels;
    texture->channel_bytes = texel_bytes(format, 1);
    return texel_bytes(format, channels) ? 0 : CUDA_ERROR_INVALID_VALUE;
}

static int describe_array(struct texture *texture, CUarray array, bool surface)
{
    if (!array)
        return CUDA_ERROR_INVALID_HANDLE;
    const size_t height = array->shape.Height, depth = array->shape.Depth;
    *texture = (struct texture){
        .texels = (uintptr_t)array->texels,
        .slice_bytes = array->pitch * array->rows,
        .row_bytes = array->pitch,
        .size = {array->shape.Width, array->rows, array->slices},
        /* On an H100, the layers of a 1D array are its height. */
        .reported_size = {array->shape.Width,
                          height  ? height
                          : depth ? depth
                                  : !surface,
                          height ? depth : 0},
        .flags = array->shape.Flags & CUDA_ARRAY3D_LAYERED ? TEXTURE_LAYERED : 0,
    };
    return describe_format(texture, array->shape.Format, array->shape.NumChannels);
}

static int describe_memory(struct texture *texture, const CUDA_RESOURCE_DESC *source)
{
    const __typeof__(source->res.pitch2D) *rows = &source->res.pitch2D;
    *texture = (struct texture){.texels = rows->devPtr, .size = {1, 1, 1}};
    TRY(describe_format(texture, rows->format, rows->numChannels));
    size_t texel = texel_bytes(rows->format, rows->numChannels), width = rows->width;
    bool valid = rows->devPtr && rows->devPtr % texel == 0;
    if (source->resType == CU_RESOURCE_TYPE_LINEAR) {
        width = source->res.linear.sizeInBytes / texel;
        texture->flags = TEXTURE_BUFFER;
    } else {
        texture->size[1] = texture->reported_size[1] = rows->height;
        texture->row_bytes = rows->pitchInBytes;
        valid = valid && rows->height - 1 < INT32_MAX && rows->pitchInBytes <= UINT32_MAX &&
                rows->pitchInBytes % texel == 0 && width - 1 < rows->pitchInBytes / texel;
    }
    texture->size[0] = texture->reported_size[0] = width;
    return valid && width <= INT32_MAX ? 0 : CUDA_ERROR_INVALID_VALUE;
}

/* Rounds towards zero. */
static uint32_t half_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint32_t sign = bits >> 16 & 0x8000, magnitude = bits & INT32_MAX,
             fraction = bits >> 13 & 0x3ff;
    if (magnitude >= 0x7f800000)
        return sign | 0x7c00 | fraction | (magnitude > 0x7f800000 && !fraction);
    if (magnitude < 0x38800000)
        return sign | (uint32_t)((sign ? -value : value) * 0x1p24F);
    return sign | (magnitude >= 0x47800000 ? 0x7bff : (magnitude - 0x38000000) >> 13);
}

/* The hardware stores the border colour as one more texel. For integers, the float's bits count. */
static uint32_t border_channel(const struct texture *texture, float value)
{
    uint32_t bits, mask = UINT32_MAX >> (32 - 8 * texture->channel_bytes);
    memcpy(&bits, &value, sizeof bits);
    if (texture->kind == TEXEL_FLOAT && texture->channel_bytes == 2)
        return half_bits(value);
    if (!(texture->flags & TEXTURE_NORMALIZED_VALUES))
        return bits & mask;
    bool is_signed = texture->kind == TEXEL_SIGNED;
    double clamped = value > 1    ? 1
                     : value > 0  ? value
                     : !is_signed ? 0
                     : value < -1 ? -1
                     : value < 0  ? value
                                  : 0;
    return (uint32_t)(int32_t)(clamped * (mask >> is_signed) + (clamped < 0 ? -0.5 : 0.5)) & mask;
}

/* As measured on an H100. */
static unsigned fraction_bits(const uint32_t sizes[3])
{
    uint32_t size = 0;
    for (int i = 0; i < 3; i++)
        size = sizes[i] > size ? sizes[i] : size;
    return size <= 1 << 13 ? 21 : size <= 1 << 16 ? 22 : 23;
}

static int describe_sampler(struct texture *texture, const CUDA_TEXTURE_DESC *sampler)
{
    bool integers = texture->kind != TEXEL_FLOAT;
    if (sampler->flags & CU_TRSF_SRGB)
        return LACKS("sRGB conversion in textures");
    if (integers && texture->channel_bytes < 4 && !(sampler->flags & CU_TRSF_READ_AS_INTEGER)) {
        texture->flags |= TEXTURE_NORMALIZED_VALUES;
        integers = false;
    }
    bool normalized = sampler->flags & CU_TRSF_NORMALIZED_COORDINATES;
    if (normalized)
        texture->flags |= TEXTURE_NORMALIZED_COORDINATES;
    if (sampler->filterMode == CU_TR_FILTER_MODE_LINEAR && !(texture->flags & TEXTURE_BUFFER)) {
        if (integers)
            return LACKS("linear filtering of a texture that is read as integers");
        texture->flags |= TEXTURE_LINEAR_FILTER;
    }
    for (int i = 0; i < 3; i++) {
        unsigned mode = sampler->addressMode[i];
        if (mode > ADDRESS_BORDER)
            return CUDA_ERROR_INVALID_VALUE;
        texture->address_mode[i] = normalized || mode == ADDRESS_BORDER ? mode : ADDRESS_CLAMP;
    }
    texture->fraction_bits = fraction_bits(texture->size);
    for (unsigned i = 0; i < texture->channels; i++)
        texture->border[i] = border_channel(texture, sampler->borderColor[i]);
    return 0;
}

static int create(CUtexObject *handle, const CUDA_RESOURCE_DESC *source,
                  const CUDA_TEXTURE_DESC *sampler, bool surface)
{
    CUcontext context;
    struct texture texture;
    void *on_device;
    TRY(context_enter(&context));
    if (!handle || !source || !sampler || (unsigned)source->resType > CU_RESOURCE_TYPE_PITCH2D)
        return CUDA_ERROR_INVALID_VALUE;
    if (source->resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY)
        return LACKS("a texture with mipmaps");
    TRY(source->resType == CU_RESOURCE_TYPE_ARRAY
            ? describe_array(&texture, source->res.array.hArray, surface)
            : describe_memory(&texture, source));
    TRY(describe_sampler(&texture, sampler));
    TRY(HIP(Malloc, &on_device, sizeof texture));

    struct texture_object *object = xcalloc(1, sizeof *object);
    *object = (struct texture_object){
        .handle = *handle = (uintptr_t)on_device, .source = *source, .sampler = *sampler};
    resource_attach(&object->resource, context, release_object);
    os_lock(&lock);
    tsearch(object, &objects, compare);
    os_unlock(&lock);
    return gpu_copy(context->gpu, on_device, &texture, sizeof texture);
}

CUresult cuTexObjectCreate(CUtexObject *handle, const CUDA_RESOURCE_DESC *source,
                           const CUDA_TEXTURE_DESC *sampler, const void *view)
{
    return view ? LACKS("a texture with a resource view") : create(handle, source, sampler, false);
}

CUresult cuSurfObjectCreate(CUsurfObject *handle, const CUDA_RESOURCE_DESC *source)
{
    if (!source || source->resType != CU_RESOURCE_TYPE_ARRAY)
        return CUDA_ERROR_INVALID_VALUE;
    return create(handle, source, &(CUDA_TEXTURE_DESC){.flags = CU_TRSF_READ_AS_INTEGER}, true);
}

CUresult cuTexObjectDestroy(CUtexObject handle)
{
    struct texture_object *object = find(handle);
    return object ? resource_destroy(object) : handle ? CUDA_ERROR_INVALID_VALUE : 0;
}

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC *source, CUtexObject handle)
{
    const struct texture_object *object = find(handle);
    return object ? ANSWER(source, object->source) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC *sampler, CUtexObject handle)
{
    const struct texture_object *object = find(handle);
    return object ? ANSWER(sampler, object->sampler) : CUDA_ERROR_INVALID_VALUE;
}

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

static int describe_array(struct texture *texture, CUarray array)
{
    if (!array)
        return CUDA_ERROR_INVALID_HANDLE;
    *texture = (struct texture){
        .texels = (uintptr_t)array->texels,
        .slice_bytes = array->pitch * array->rows,
        .row_bytes = array->pitch,
        .size = {array->shape.Width, array->rows, array->slices},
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
        texture->size[1] = rows->height;
        texture->row_bytes = rows->pitchInBytes;
        valid = valid && rows->height - 1 < INT32_MAX && rows->pitchInBytes <= UINT32_MAX &&
                rows->pitchInBytes % texel == 0 && width - 1 < rows->pitchInBytes / texel;
    }
    texture->size[0] = width;
    return valid && width <= INT32_MAX ? 0 : CUDA_ERROR_INVALID_VALUE;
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
    bool buffer = texture->flags & TEXTURE_BUFFER;
    bool normalized = !buffer && sampler->flags & CU_TRSF_NORMALIZED_COORDINATES;
    if (normalized)
        texture->flags |= TEXTURE_NORMALIZED_COORDINATES;
    if (!buffer && sampler->filterMode == CU_TR_FILTER_MODE_LINEAR) {
        if (integers)
            return CUDA_ERROR_INVALID_VALUE;
        texture->flags |= TEXTURE_LINEAR_FILTER;
    }
    for (int i = 0; i < 3; i++) {
        unsigned mode = sampler->addressMode[i];
        if (mode > ADDRESS_BORDER)
            return CUDA_ERROR_INVALID_VALUE;
        texture->address_mode[i] = buffer                                 ? ADDRESS_BORDER
                                   : normalized || mode == ADDRESS_BORDER ? mode
                                                                          : ADDRESS_CLAMP;
    }
    if (!buffer)
        memcpy(texture->border, sampler->borderColor, sizeof texture->border);
    return 0;
}

CUresult cuTexObjectCreate(CUtexObject *handle, const CUDA_RESOURCE_DESC *source,
                           const CUDA_TEXTURE_DESC *sampler, const void *view)
{
    CUcontext context;
    struct texture texture;
    void *on_device;
    TRY(context_enter(&context));
    if (!handle || !source || !sampler || (unsigned)source->resType > CU_RESOURCE_TYPE_PITCH2D)
        return CUDA_ERROR_INVALID_VALUE;
    if (view || source->resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY)
        return LACKS("a texture with a resource view or mipmaps");
    TRY(source->resType == CU_RESOURCE_TYPE_ARRAY
            ? describe_array(&texture, source->res.array.hArray)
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
    return services_copy(&context->services, on_device, &texture, sizeof texture);
}

CUresult cuSurfObjectCreate(CUsurfObject *handle, const CUDA_RESOURCE_DESC *source)
{
    if (!source || source->resType != CU_RESOURCE_TYPE_ARRAY)
        return CUDA_ERROR_INVALID_VALUE;
    return cuTexObjectCreate(handle, source, &(CUDA_TEXTURE_DESC){.flags = CU_TRSF_READ_AS_INTEGER},
                             NULL);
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

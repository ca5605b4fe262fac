/* Arrays, textures and surfaces. */
#include "cudart/cudart.h"
#include "support/span.h"

#include <string.h>

static const struct {
    int format, kind, bits;
} FORMATS[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, cudaChannelFormatKindUnsigned, 8},
    {CU_AD_FORMAT_UNSIGNED_INT16, cudaChannelFormatKindUnsigned, 16},
    {CU_AD_FORMAT_UNSIGNED_INT32, cudaChannelFormatKindUnsigned, 32},
    {CU_AD_FORMAT_SIGNED_INT8, cudaChannelFormatKindSigned, 8},
    {CU_AD_FORMAT_SIGNED_INT16, cudaChannelFormatKindSigned, 16},
    {CU_AD_FORMAT_SIGNED_INT32, cudaChannelFormatKindSigned, 32},
    {CU_AD_FORMAT_HALF, cudaChannelFormatKindFloat, 16},
    {CU_AD_FORMAT_FLOAT, cudaChannelFormatKindFloat, 32},
};

struct cudaChannelFormatDesc channels_describe(int format, unsigned count)
{
    size_t i = 0;
    while (i + 1 < COUNT_OF(FORMATS) && FORMATS[i].format != format)
        i++;
    int bits = FORMATS[i].bits;
    return (struct cudaChannelFormatDesc){bits, count > 1 ? bits : 0, count > 2 ? bits : 0,
                                          count > 3 ? bits : 0, FORMATS[i].kind};
}

static int channels_read(const struct cudaChannelFormatDesc *channels, int *format, unsigned *count)
{
    *count = !channels ? 0 : channels->z ? 4 : channels->y ? 2 : 1;
    for (size_t i = 0; channels && i < COUNT_OF(FORMATS); i++) {
        *format = FORMATS[i].format;
        struct cudaChannelFormatDesc described = channels_describe(*format, *count);
        if (!memcmp(&described, channels, sizeof described))
            return 0;
    }
    return cudaErrorInvalidChannelDescriptor;
}

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, int kind)
{
    return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(CUarray *array, const struct cudaChannelFormatDesc *channels,
                              struct cudaExtent extent, unsigned flags)
{
    CUDA_ARRAY3D_DESCRIPTOR shape = {extent.width, extent.height, extent.depth, .Flags = flags};
    return IN_CONTEXT(channels_read(channels, &shape.Format, &shape.NumChannels)
                          ?: cuArray3DCreate_v2(array, &shape));
}

cudaError_t cudaMallocArray(CUarray *array, const struct cudaChannelFormatDesc *channels,
                            size_t width, size_t height, unsigned flags)
{
    return cudaMalloc3DArray(array, channels, (struct cudaExtent){width, height, 0}, flags);
}

cudaError_t cudaFreeArray(CUarray array)
{
    return array ? finish(cuArrayDestroy(array)) : 0;
}

cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *channels, struct cudaExtent *extent,
                             unsigned *flags, CUarray array)
{
    CUDA_ARRAY3D_DESCRIPTOR shape;
    TRY(finish(cuArray3DGetDescriptor_v2(&shape, array)));
    if (channels)
        *channels = channels_describe(shape.Format, shape.NumChannels);
    if (extent)
        *extent = (struct cudaExtent){shape.Width, shape.Height, shape.Depth};
    if (flags)
        *flags = shape.Flags;
    return 0;
}

cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *channels, CUarray array)
{
    return cudaArrayGetInfo(channels, NULL, NULL, array);
}

/* In both APIs the two kinds of linear resource start alike. */
static int translate_resource(const struct cudaResourceDesc *from, CUDA_RESOURCE_DESC *to,
                              struct cudaChannelFormatDesc *channels)
{
    if (!from)
        return CUDA_ERROR_INVALID_VALUE;
    *to = (CUDA_RESOURCE_DESC){.resType = from->resType};
    if (from->resType == CU_RESOURCE_TYPE_ARRAY)
        return cudaGetChannelDesc(channels, to->res.array.hArray = from->res.array.array);
    *channels = from->res.pitch2D.desc;
    to->res.pitch2D.devPtr = (uintptr_t)from->res.pitch2D.devPtr;
    to->res.pitch2D.width = from->res.pitch2D.width;
    to->res.pitch2D.height = from->res.pitch2D.height;
    to->res.pitch2D.pitchInBytes = from->res.pitch2D.pitchInBytes;
    return channels_read(channels, &to->res.pitch2D.format, &to->res.pitch2D.numChannels);
}

static int translate_sampler(const struct cudaTextureDesc *from,
                             struct cudaChannelFormatDesc channels, bool filtered,
                             CUDA_TEXTURE_DESC *to)
{
    bool real = channels.f == cudaChannelFormatKindFloat;
    bool normalised = from->readMode == cudaReadModeNormalizedFloat;
    bool fractions = real || (normalised && channels.x < 32);
    if (filtered && from->filterMode == CU_TR_FILTER_MODE_LINEAR && !fractions)
        return cudaErrorInvalidFilterSetting;
    if (normalised && channels.x == 32)
        return cudaErrorInvalidNormSetting;
    *to = (CUDA_TEXTURE_DESC){
        .filterMode = from->filterMode,
        .flags = (normalised ? 0 : CU_TRSF_READ_AS_INTEGER) |
                 (from->normalizedCoords ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
                 (from->sRGB ? CU_TRSF_SRGB : 0),
        .maxAnisotropy = from->maxAnisotropy,
    };
    memcpy(to->addressMode, from->addressMode, sizeof to->addressMode);
    memcpy(to->borderColor, from->borderColor, sizeof to->borderColor);
    return 0;
}

cudaError_t cudaCreateTextureObject(CUtexObject *texture, const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *sampler, const void *view)
{
    CUDA_RESOURCE_DESC own_resource;
    CUDA_TEXTURE_DESC own_sampler;
    struct cudaChannelFormatDesc channels;
    TRY(IN_CONTEXT(translate_resource(sampler ? resource : NULL, &own_resource, &channels)));
    TRY(finish(translate_sampler(sampler, channels, resource->resType != CU_RESOURCE_TYPE_LINEAR,
                                 &own_sampler)));
    return finish(cuTexObjectCreate(texture, &own_resource, &own_sampler, view));
}

cudaError_t cudaCreateSurfaceObject(CUsurfObject *surface, const struct cudaResourceDesc *resource)
{
    CUDA_RESOURCE_DESC own;
    struct cudaChannelFormatDesc channels;
    return IN_CONTEXT(translate_resource(resource, &own, &channels)
                          ?: cuSurfObjectCreate(surface, &own));
}

cudaError_t cudaDestroyTextureObject(CUtexObject texture)
{
    return finish(cuTexObjectDestroy(texture));
}

cudaError_t cudaGetTextureObjectResourceDesc(struct cudaResourceDesc *to, CUtexObject texture)
{
    CUDA_RESOURCE_DESC from;
    TRY(finish(cuTexObjectGetResourceDesc(to ? &from : NULL, texture)));
    *to = (struct cudaResourceDesc){.resType = from.resType};
    if (from.resType == CU_RESOURCE_TYPE_ARRAY) {
        to->res.array.array = from.res.array.hArray;
        return 0;
    }
    to->res.pitch2D.devPtr = (void *)from.res.pitch2D.devPtr;
    to->res.pitch2D.desc = channels_describe(from.res.pitch2D.format, from.res.pitch2D.numChannels);
    to->res.pitch2D.width = from.res.pitch2D.width;
    to->res.pitch2D.height = from.res.pitch2D.height;
    to->res.pitch2D.pitchInBytes = from.res.pitch2D.pitchInBytes;
    return 0;
}

cudaError_t cudaGetTextureObjectTextureDesc(struct cudaTextureDesc *to, CUtexObject texture)
{
    CUDA_TEXTURE_DESC from;
    TRY(finish(cuTexObjectGetTextureDesc(to ? &from : NULL, texture)));
    *to = (struct cudaTextureDesc){
        .filterMode = from.filterMode,
        .readMode = from.flags & CU_TRSF_READ_AS_INTEGER ? cudaReadModeElementType
                                                         : cudaReadModeNormalizedFloat,
        .normalizedCoords = !!(from.flags & CU_TRSF_NORMALIZED_COORDINATES),
        .maxAnisotropy = from.maxAnisotropy,
    };
    memcpy(to->addressMode, from.addressMode, sizeof to->addressMode);
    memcpy(to->borderColor, from.borderColor, sizeof to->borderColor);
    return 0;
}

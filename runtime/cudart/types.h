/* The types of CUDA's runtime API that differ from the driver API's. A test compares them with
 * NVIDIA's headers. Those that differ between versions appear if CUDART_MAJOR is defined. */
#pragma once

#include "cuda/types.h"
#include "ptx2gcn/runtime.h"

typedef int cudaError_t;

/* The errors that the driver API does not have; the others have the same numbers in both. */
enum {
#define ERROR(number, name, text) name = (number),
#include "cudart/errors.def"
#undef ERROR
};

enum {
    cudaMemcpyHostToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDefault = 4
};
enum {
    cudaMemoryTypeUnregistered,
    cudaMemoryTypeHost,
    cudaMemoryTypeDevice,
    cudaMemoryTypeManaged
};
enum { cudaChannelFormatKindSigned, cudaChannelFormatKindUnsigned, cudaChannelFormatKindFloat };
enum { cudaReadModeElementType, cudaReadModeNormalizedFloat };

typedef ptx2gcn_dim dim3;

struct cudaExtent {
    size_t width, height, depth;
};

struct cudaPos {
    size_t x, y, z;
};

struct cudaPitchedPtr {
    void *ptr;
    size_t pitch, xsize, ysize;
};

struct cudaMemcpy3DParms {
    CUarray srcArray;
    struct cudaPos srcPos;
    struct cudaPitchedPtr srcPtr;
    CUarray dstArray;
    struct cudaPos dstPos;
    struct cudaPitchedPtr dstPtr;
    struct cudaExtent extent;
    int kind;
};

struct cudaMemcpy3DPeerParms {
    CUarray srcArray;
    struct cudaPos srcPos;
    struct cudaPitchedPtr srcPtr;
    int srcDevice;
    CUarray dstArray;
    struct cudaPos dstPos;
    struct cudaPitchedPtr dstPtr;
    int dstDevice;
    struct cudaExtent extent;
};

/* CUDA 13 adds reserved fields at the end of this and of cudaResourceDesc. */
struct cudaPointerAttributes {
    int type, device;
    void *devicePointer, *hostPointer;
};

struct cudaChannelFormatDesc {
    int x, y, z, w, f;
};

struct cudaResourceDesc {
    int resType;
    union {
        struct {
            CUarray array;
        } array;
        struct {
            void *devPtr;
            struct cudaChannelFormatDesc desc;
            size_t sizeInBytes;
        } linear;
        struct {
            void *devPtr;
            struct cudaChannelFormatDesc desc;
            size_t width, height, pitchInBytes;
        } pitch2D;
    } res;
};

/* What follows in later versions concerns mipmaps and cubemaps. */
struct cudaTextureDesc {
    int addressMode[3];
    int filterMode, readMode, sRGB;
    float borderColor[4];
    int normalizedCoords;
    unsigned maxAnisotropy;
    int mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
};

typedef struct {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    CUstream stream;
    CUlaunchAttribute *attrs;
    unsigned numAttrs;
} cudaLaunchConfig_t;

#ifdef CUDART_MAJOR

#if CUDART_MAJOR < 13
#define BEFORE_13(...) __VA_ARGS__
#else
#define BEFORE_13(...)
#endif
#if CUDART_MAJOR >= 12
#define SINCE_12(...) __VA_ARGS__
#else
#define SINCE_12(...)
#endif

struct cudaFuncAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA;
    int maxDynamicSharedSizeBytes, preferredShmemCarveout;
    SINCE_12(int clusters_and_reserved[22];)
};

struct cudaDeviceProp {
    char name[256], uuid[16], luid[8];
    unsigned luidDeviceNodeMask;
    size_t totalGlobalMem;
#define ZERO(type, name, count) type name[count];
#define PROPERTY(type, name, count, attribute) type name[count];
#include "cudart/properties.def"
#undef PROPERTY
#undef ZERO
};

#endif

#include "store/key.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

struct key key_of(const void *data, size_t size)
{
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits(data, size));
    struct key key;
    memcpy(key.bytes, hash.digest, sizeof key.bytes);
    return key;
}

struct key key_with(const void *data, size_t size, const char *text)
{
    struct key both[] = {key_of(data, size), key_of(text, strlen(text))};
    return key_of(both, sizeof both);
}

int key_compare(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct key));
}

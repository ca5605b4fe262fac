#include "store/key.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

static struct key from_hash(XXH128_hash_t hash)
{
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, hash);
    struct key key;
    memcpy(key.bytes, canonical.digest, sizeof key.bytes);
    return key;
}

struct key key_of(const void *data, size_t size)
{
    return from_hash(XXH3_128bits(data, size));
}

struct key key_of_pieces(const struct span *pieces, size_t count)
{
    XXH3_state_t state;
    XXH3_128bits_reset(&state);
    for (size_t i = 0; i < count; i++)
        XXH3_128bits_update(&state, pieces[i].data, pieces[i].size);
    return from_hash(XXH3_128bits_digest(&state));
}

struct key key_pair(struct key first, struct key second)
{
    struct key both[] = {first, second};
    return key_of(both, sizeof both);
}

struct key key_with(const void *data, size_t size, const char *text)
{
    return key_pair(key_of(data, size), key_of(text, strlen(text)));
}

int key_compare(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct key));
}

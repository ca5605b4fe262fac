/* An mbarrier object is one 64-bit word: its phase, then three 21-bit counts. The state that an
 * arrival returns is the word as it was, so its low bit is the parity to wait for. */
#include "device/device.h"

enum { PENDING = 1, EXPECTED = 22, TRANSACTIONS = 43, COUNT_MASK = (1 << 21) - 1 };

INLINE uint64_t pack(uint64_t phase, uint32_t pending, uint32_t expected, uint32_t transactions)
{
    return (phase & 1) | (uint64_t)pending << PENDING | (uint64_t)expected << EXPECTED |
           (uint64_t)transactions << TRANSACTIONS;
}

ALWAYS_INLINE void mbarrier_init(SHARED uint64_t *object, uint32_t count)
{
    *object = pack(0, count, count, 0);
}

ALWAYS_INLINE uint32_t mbarrier_pending(uint64_t state)
{
    return state >> PENDING & COUNT_MASK;
}

uint64_t mbarrier_update(SHARED uint64_t *object, uint32_t arrivals, uint32_t drops,
                         uint32_t more_transactions)
{
    uint64_t old = __scoped_atomic_load_n(object, __ATOMIC_RELAXED, BLOCK_SCOPE), new;
    do {
        uint32_t pending = (mbarrier_pending(old) - arrivals) & COUNT_MASK;
        uint32_t expected = ((old >> EXPECTED) - drops) & COUNT_MASK;
        uint32_t transactions = ((old >> TRANSACTIONS) + more_transactions) & COUNT_MASK;
        new = pending || transactions ? pack(old, pending, expected, transactions)
                                      : pack(~old, expected, expected, 0);
    } while (!__scoped_atomic_compare_exchange_n(object, &old, new, false, __ATOMIC_ACQ_REL,
                                                 __ATOMIC_RELAXED, BLOCK_SCOPE));
    return old;
}

ALWAYS_INLINE bool mbarrier_passed(SHARED uint64_t *object, uint32_t parity)
{
    return (__scoped_atomic_load_n(object, __ATOMIC_ACQUIRE, BLOCK_SCOPE) ^ parity) & 1;
}

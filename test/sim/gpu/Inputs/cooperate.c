/* Kernels whose wavefronts and workgroups depend on each other. They trap at a wrong value. */
#include <stdbool.h>

#define KERNEL __attribute__((amdgpu_kernel)) void
#define SHARED static __attribute__((address_space(3), loader_uninitialized))
#define ITEM __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()

static void expect(bool holds)
{
    if (!holds)
        __asm__ volatile("s_trap 2");
}

static void barrier(void)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

/* 1,000 work-items, of which whole wavefronts leave early. */
KERNEL reduce(unsigned *out)
{
    SHARED unsigned sums[1024];
    sums[ITEM] = ITEM;
    for (unsigned half = 512; half; half /= 2) {
        barrier();
        if (ITEM / 64 * 64 >= half)
            return;
        if (ITEM < half && ITEM + half < 1000)
            sums[ITEM] += sums[ITEM + half];
    }
    expect(ITEM || (*out = sums[0]) == 499500);
}

/* Strictly a race, but one that hardware never loses: 256 work-items read, then overwrite. */
KERNEL leave_together(void)
{
    SHARED volatile unsigned slots[4];
    slots[ITEM / 64] = 1;
    barrier();
    unsigned sum = slots[0] + slots[1] + slots[2] + slots[3];
    slots[ITEM / 64] = sum;
    expect(sum == 4);
}

/* A barrier is missing here, and that must show in some workgroup. */
KERNEL race(void)
{
    SHARED volatile unsigned slots[256];
    barrier();
    slots[ITEM] = 1;
    expect(slots[255 - ITEM] == 1);
}

/* Each of 40 workgroups waits for the one after it. */
KERNEL chain(unsigned *sums)
{
    unsigned later = 1;
    while (GROUP < 39 && !(later = __atomic_load_n(&sums[GROUP + 1], __ATOMIC_ACQUIRE)))
        ;
    expect(later == 40 - GROUP);
    __atomic_store_n(&sums[GROUP], later + 1, __ATOMIC_RELEASE);
}

/* The same, but counting its attempts, so that it never looks idle. */
KERNEL busy_chain(unsigned *flags)
{
    unsigned attempts = 1;
    while (GROUP < 3 && !__atomic_load_n(&flags[GROUP + 1], __ATOMIC_ACQUIRE))
        attempts++;
    __atomic_store_n(&flags[GROUP], attempts, __ATOMIC_RELEASE);
}

/* 8 workgroups of 256 work-items; one in every 64 takes the lock 10 times. */
KERNEL lock(volatile unsigned *words)
{
    if (ITEM % 64)
        return;
    for (int i = 0; i < 10; i++) {
        while (__atomic_exchange_n(&words[0], 1, __ATOMIC_ACQUIRE))
            ;
        unsigned count = words[1];
        __builtin_amdgcn_s_sleep(1);
        words[1] = count + 1;
        __atomic_store_n(&words[0], 0, __ATOMIC_RELEASE);
    }
    if (__atomic_add_fetch(&words[2], 1, __ATOMIC_SEQ_CST) == 32)
        expect(words[1] == 320);
}

/* 64 workgroups of 64, for long enough that several host threads share them. */
KERNEL tally(unsigned long *counts)
{
    for (unsigned i = 0; i < 1000; i++)
        __atomic_fetch_add(&counts[1 + ITEM % 2], 0x100000001, __ATOMIC_RELAXED);
    if (__atomic_add_fetch(&counts[0], 1, __ATOMIC_SEQ_CST) == 64 * 64)
        expect(counts[1] == 0x100000001ul * 64 * 32 * 1000 && counts[2] == counts[1]);
}

/* Lanes of one flat instruction reach LDS, scratch and global memory. */
KERNEL apertures(unsigned *global)
{
    SHARED unsigned shared[64];
    unsigned local[2] = {0};
    shared[ITEM] = 0;
    volatile unsigned *places[] = {(unsigned *)&shared[ITEM], &local[ITEM % 2], &global[ITEM]};
    *places[ITEM % 3] = ITEM + 1;
    barrier();
    const unsigned found[] = {shared[ITEM], local[ITEM % 2], global[ITEM]};
    for (unsigned i = 0; i < 3; i++)
        expect(found[i] == (i == ITEM % 3 ? ITEM + 1 : 0));
}

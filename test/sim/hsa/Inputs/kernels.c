#define KERNEL __attribute__((amdgpu_kernel, amdgpu_flat_work_group_size(1, 64))) void

int table[4] = {10, 20, 30, 40};
int *pointer = &table[2]; /* needs a relocation */

KERNEL add(int *data, int amount)
{
    data[__builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x()] += amount;
}

KERNEL follow(int *out)
{
    *out = *pointer;
}

#ifdef UNDEFINED
extern __attribute__((visibility("default"))) int elsewhere;
int *dangling = &elsewhere;
#endif

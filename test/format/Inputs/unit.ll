; Shaped like a compiled unit, with a call, a table, a table of addresses and an import:
; *out = table[*out] + **addresses[*out & 1] + the data block's first word + blockDim.x.
@ptx2gcn.imports = external hidden addrspace(4) constant [2 x ptr addrspace(1)]
@table = internal addrspace(4) constant [4 x i32] [i32 10, i32 20, i32 30, i32 40]
@addresses = internal addrspace(4) constant [2 x ptr addrspace(4)]
  [ptr addrspace(4) @table, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 12)]
@dynamic = external addrspace(3) global [0 x i32]

define internal i32 @helper(i32 %i) noinline {
  %at = getelementptr i32, ptr addrspace(4) @table, i32 %i
  %value = load i32, ptr addrspace(4) %at
  ret i32 %value
}

define protected amdgpu_kernel void @kernel(ptr addrspace(1) %out) #0 {
  %i = load i32, ptr addrspace(1) %out
  %called = call i32 @helper(i32 %i)
  %odd = and i32 %i, 1
  %slot = getelementptr ptr addrspace(4), ptr addrspace(4) @addresses, i32 %odd
  %address = load ptr addrspace(4), ptr addrspace(4) %slot
  %indirect = load i32, ptr addrspace(4) %address
  %block = load ptr addrspace(1), ptr addrspace(4) @ptx2gcn.imports
  %counter = load i32, ptr addrspace(1) %block
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %size.at = getelementptr i8, ptr addrspace(4) %hidden, i64 12
  %size.16 = load i16, ptr addrspace(4) %size.at
  %size = zext i16 %size.16 to i32
  store volatile i32 %i, ptr addrspace(3) @dynamic
  %a = add i32 %called, %indirect
  %b = add i32 %counter, %size
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-no-hostcall-ptr" "amdgpu-no-heap-ptr" "amdgpu-no-default-queue"
                  "amdgpu-no-completion-action" "amdgpu-no-multigrid-sync-arg" }

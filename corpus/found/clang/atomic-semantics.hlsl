// Clang 23.1.3: invalid
// An atomic names a storage class but no order.
// Signature: synchronization: OpAtomicIAdd: an order and a storage class need each other
// Priority: 2
// Confirmed: spirv-val
// Upstream: https://github.com/llvm/llvm-project/pull/215802
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main() { InterlockedAdd(b[0], 0); }

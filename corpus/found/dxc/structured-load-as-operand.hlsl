// DXC 1.9.2607: invalid
// The result of `Load` on a structured buffer is used as a pointer.
// Signature: atomic: OpAtomicCompareExchange: %pointer must be a %number, as is pointed to
// Cause: the result of `Load` as an operand
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main() {
  int v;
  InterlockedCompareExchange(b[0], b.Load(0), 0, v);
}

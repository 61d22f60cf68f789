// Clang 23.1.3: invalid
// A 64-bit member of a structured buffer is not aligned.
// Signature: layout-alignment: OpTypeStruct: member N at N is not aligned to N
// Priority: 2
// Confirmed: spirv-val
struct S { int m; int64_t n; };
RWStructuredBuffer<S> b;
[numthreads(1, 1, 1)]
void main() { b[0].n = 0; }

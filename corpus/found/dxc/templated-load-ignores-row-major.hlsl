// DXC 1.9.2607: wrong-code
// `Load<T>` ignores `row_major` on a member.
// Signature: values differ with orientation, aggregate-copy, buffer-matrix, templated-load
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input b = [0, 2]
struct S { row_major float3x3 m; };
RWByteAddressBuffer b;
RWStructuredBuffer<S> c;
[numthreads(1, 1, 1)]
void main() { c[0].m = b.Load<S>(0).m; }

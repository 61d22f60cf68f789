// DXC 1.9.2607: wrong-code
// A store to a subscript of a swizzle is lost.
// Signature: values differ with swizzle-store, swizzle-index
// Cause: a store to a subscript of a swizzle
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: dispatch 1 2 1
// hlslsmith: input b = [0, 0, 0, 66]
RWStructuredBuffer<int2> b;
[numthreads(1, 1, 1)]
void main(int3 p : SV_GroupID) { b[p.y].yx[0] = 0; }

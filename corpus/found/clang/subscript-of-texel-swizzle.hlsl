// Clang 23.1.3: invalid
// A subscript of a swizzle of a texel uses an id that is never defined.
// Signature: id-definition: OpInBoundsAccessChain: %_ is not defined
// Cause: a scalar passed to a constructor in an image
// Priority: 2
// Confirmed: spirv-val
RWBuffer<int2> b;
[numthreads(1, 1, 1)]
void main() { b[0] = int2(b[0].gr[0], 0); }

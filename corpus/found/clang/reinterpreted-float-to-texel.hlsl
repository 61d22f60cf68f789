// Clang 23.1.3: invalid
// `asuint` of a float is written to an `RWBuffer<int>` as a float.
// Signature: image: OpImageWrite: the texel must be made of the sampled type, and of four when read
// Priority: 2
// Confirmed: spirv-val
RWBuffer<int> b;
[numthreads(1, 1, 1)]
void main(int p : SV_GroupIndex) { b[0] = asuint(p + 1.0f); }

// DXC 1.9.2607: invalid
// A swizzle that repeats the element of a 1x1 matrix extracts with no index.
// Signature: composite: OpCompositeExtract: it takes N to N indices
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<float2> result;
[numthreads(1, 1, 1)]
void main() { result[0] = ((float1x1)result[0].x)._m00_m00; }

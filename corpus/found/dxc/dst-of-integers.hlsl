// DXC 1.9.2607: invalid
// `dst` of integers multiplies them as floats.
// Signature: composite: OpCompositeExtract: the operands do not fit the result type
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<int4> vectors;
[numthreads(1, 1, 1)]
void main() { vectors[0] = dst(vectors[1], vectors[2]); }

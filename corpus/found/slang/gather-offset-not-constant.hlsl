// Slang 2026.14.1: invalid
// The offset of `GatherCmpRed` is a `ConstOffset` though it is converted at run time.
// Signature: Expected Image Operand ConstOffset to be a const object: OpImageDrefGather
// Priority: 2
// Confirmed: spirv-val
SamplerComparisonState c;
Texture2DArray d;
[numthreads(1, 1, 1)]
void main() { d.GatherCmpRed(c, 0, 0, (uint2)0); }

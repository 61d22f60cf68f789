// DXC 1.9.2607: invalid
// `WaveActiveSum` of a matrix gives one instruction on the whole matrix.
// Signature: Result must be a floating-point scalar or vector: OpGroupNonUniformFAdd
// Cause: a wave intrinsic on a matrix
// Priority: 2
// Confirmed: spirv-val
[numthreads(1, 1, 1)]
void main() { WaveActiveSum((float2x2)0); }

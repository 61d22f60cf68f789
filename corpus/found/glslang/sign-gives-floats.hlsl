// glslang 16.6.0: invalid
// `sign` of floats gives floats.
// Signature: operand-type: OpBitwiseAnd: the result must be an integer scalar or vector
// Cause: the result of `sign` as an operand
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<int> e;
[numthreads(1, 1, 1)]
void main() {
  while ((sign((float4)e[0]) & 0)[0]) e[0] = 0;
}

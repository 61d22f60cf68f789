// glslang 16.6.0: invalid
// `step` of a matrix gives one instruction on the whole matrix.
// Signature: operand-type: OpExtInst: the result must be a float scalar or vector
// Cause: `step` on a matrix
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<int> c;
[numthreads(1, 1, 1)]
void main() {
  float3x2 b = 0;
  int j[1] = {step(b, 0)[0][0]};
  c[0] = j[0];
}

// glslang 16.6.0: wrong-code
// A scalar cast to a matrix that is not square leaves zeros in it.
// Signature: values differ with matrix, truncation
// Priority: 1
// Confirmed: lavapipe
// Like: https://github.com/KhronosGroup/glslang/pull/931
struct S { float2x4 m; };
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main() {
  S v = {float2x4(int4(((float2x3)1)[0], 0), (int4)0)};
  b[0] = v.m[0];
}

// glslang 16.6.0: wrong-code
// `asuint` of an integer literal gives 0.
// Signature: values differ with intrinsic
// Priority: 1
// Confirmed: lavapipe
// Upstream: https://github.com/KhronosGroup/glslang/issues/1208
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main() { b[0] = asuint(1); }

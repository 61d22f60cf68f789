// DXC 1.9.2607: wrong-interface
// `NonUniform` is lost when the chosen buffer is held in a variable.
// Signature: NonUniform is missing with resource-variable, stage-struct, non-uniform
// Priority: 1
// Confirmed: Vulkan's rule on non-uniform descriptors
RWStructuredBuffer<int> b[1];
struct S { int3 m : SV_DispatchThreadID; };
[numthreads(1, 1, 1)]
void main(S p) {
  RWStructuredBuffer<int> v = b[NonUniformResourceIndex(p.m.x)];
  v[0] = 0;
}

// glslang 16.6.0: invalid
// A swizzle of a matrix across its rows has no value.
// Signature: id-definition: OpCompositeExtract: %_ is defined twice
// Priority: 2
// Confirmed: spirv-val
// Upstream: https://github.com/KhronosGroup/glslang/issues/1240
[numthreads(1, 1, 1)]
void main() {
  float4x2 v = 0;
  int u = v._m20_m21_m01.x;
}

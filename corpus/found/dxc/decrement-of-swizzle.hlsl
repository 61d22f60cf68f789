// DXC 1.9.2607: invalid
// `--` on a swizzle stores through a value.
// Signature: load-store: OpStore: %float is not a pointer
// Priority: 2
// Confirmed: spirv-val
[numthreads(1, 1, 1)]
void main() {
  float3 v;
  --v.xz;
}

// Clang 23.1.3: invalid
// An access chain into a local array comes before the definition of its base.
// Signature: id-definition: OpInBoundsAccessChain: %_ is not defined before this use
// Priority: 3
// Confirmed: spirv-val
// hlslsmith: input b = [1]
struct S { int m[2]; };
StructuredBuffer<int> b;
[[vk::ext_builtin_input(24)]] static const int3 d;
RWStructuredBuffer<int> e;
[numthreads(1, 1, 1)]
void main() {
  if (b[0] <= 0) {
    S v[1];
    v[0].m[0] = 0;
    e[0] = v[0].m[d.x] + v[d.z].m[d[0]];
  }
}

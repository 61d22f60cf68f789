// DXC 1.9.2607: wrong-code
// At `-O3` a store through an `OpCopyObject` of a pointer into a local matrix outlives later stores.
// Signature: values differ at -O3 with matrix, reference, spelled-pointer
// Priority: 3
// Confirmed: lavapipe
// hlslsmith: input b = [19]
typedef vk::SpirvOpaqueType<32, vk::Literal<vk::integral_constant<int, 7> >, float> S;
[[vk::ext_instruction(83)]]
S f([[vk::ext_reference]] float p);
[[vk::ext_instruction(62)]]
void g(S q, float p1);
RWStructuredBuffer<int> b;
RWStructuredBuffer<int4> c;
[numthreads(1, 1, 1)]
void main() {
  b[0] = 0;
  float2x2 v;
  g(f(v[1][0]), 1);
  v[1] = 0;
  v[1][1] = 0;
  c[0] = int4(v[1], 0, 0);
}

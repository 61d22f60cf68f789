// spirv-opt 2026.4: wrong-code
// `eliminate-dead-inserts` removes a store to a matrix in an array that is read later.
// Signature: values differ after eliminate-dead-inserts with out-parameter, intrinsic, row-swizzle, aggregate-copy, reference, spelled-type, addrof, manual-chain
// Priority: 3
// Confirmed: lavapipe
[[vk::ext_instruction(62)]]
void f(vk::SpirvOpaqueType<32, vk::Literal<vk::integral_constant<int, 7> >, vk::SpirvType<22, 4, 4, vk::Literal<vk::integral_constant<int, 32> > > > p, float q);
[[vk::ext_instruction(62)]]
void g([[vk::ext_reference]] float p1, float p2);
typedef vk::SpirvOpaqueType<32, vk::Literal<vk::integral_constant<int, 7> >, float2x2[3]> S;
[[vk::ext_instruction(62)]]
void h(S p3, float2x2 p4[3]);
using R = vk::SpirvOpaqueType<32, vk::Literal<vk::integral_constant<int, 7> >, vk::SpirvOpaqueType<23, float, vk::Literal<vk::integral_constant<int, 2> > > >;
[[vk::ext_instruction(65)]]
R f1(S p5, int p6, int p7);
[[vk::ext_instruction(61)]]
float2 f2(R p8);
void f3(inout float2x2 p9) { f(vk::addrof(p9[0][0]), 1); }
RWStructuredBuffer<int4> b;
[numthreads(1, 1, 1)]
void main() {
  float3x3 v = 0;
  g(v[2].y, trunc(0));
  float2x2 u[3] = {(float2x2)0, (float2x2)float3x3((int3)0, (int3)0, v[2])[2].z, (float2x2)0};
  h(vk::addrof(u), u);
  f3(u[1]);
  float2x2 t[3] = u;
  b[0] = int4(f2(f1(vk::addrof(t), 1, 0)), 0, 0);
}

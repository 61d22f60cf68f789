// spirv-opt 2026.4: invalid
// `copy-propagate-arrays` leaves an ill-typed store to a vector that is read through a copied pointer.
// Signature: load-store: OpStore: the pointer is to %number, but the value is a %aggregate
// Priority: 3
// Confirmed: spirv-val
// hlslsmith: stage pixel
using R = vk::SpirvOpaqueType<32, vk::Literal<vk::integral_constant<int, 7> >, float2>;
[[vk::ext_instruction(83)]]
R f([[vk::ext_reference]] float2 p);
[[vk::ext_instruction(61)]]
float2 g(R q);
[[vk::ext_instruction(5614)]]
float h(vk::SpirvOpaqueType<32, vk::Literal<vk::integral_constant<int, 12> >, float> p1, int p2, int p3, float p4);
RWStructuredBuffer<float> b;
void main(float2 p5 : SV_CullDistance0) {
  int4(0, p5.y, 0, g(f(p5))[0]);
  h(vk::addrof(b[0]), 1, 0, 0);
}

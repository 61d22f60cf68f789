// Ill-formed: a logical pointer has no bits, so neither inlining nor variable pointers can cast it.
// hlslsmith: expect error at 5, 13
template <uint Class, typename T>
using Pointer = vk::SpirvOpaqueType</* OpTypePointer */ 32, vk::Literal<vk::integral_constant<uint, Class> >, T>;
[[vk::ext_instruction(/* OpBitcast */ 124)]] Pointer</* Workgroup */ 4, float> asFloat(Pointer<4, uint> p);
[[vk::ext_instruction(/* OpLoad */ 61)]] float load(Pointer<4, float> p);
[[vk::binding(0)]] RWStructuredBuffer<float> result;
groupshared uint bits;

[numthreads(1, 1, 1)]
void main() {
  bits = 0x3f800000;
  result[0] = load(asFloat(vk::addrof(bits)));
}

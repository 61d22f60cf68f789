// An access chain with no indices is its base, for a composite as for a scalar.
// hlslsmith: expect result = [6, 7, 9]
template <uint Class, typename T>
using Pointer = vk::SpirvOpaqueType</* OpTypePointer */ 32, vk::Literal<vk::integral_constant<uint, Class> >, T>;
struct Pair { uint first; uint second; };
template <typename P> [[vk::ext_instruction(/* OpAccessChain */ 65)]] P same(P p);
[[vk::ext_instruction(/* OpAccessChain */ 65)]] Pointer</* Function */ 7, uint> member(Pointer<7, Pair> p, uint index);
template <typename T, typename P> [[vk::ext_instruction(/* OpLoad */ 61)]] T load(P p);
template <typename P> [[vk::ext_instruction(/* OpStore */ 62)]] void store(P p, uint v);
[[vk::binding(0)]] RWStructuredBuffer<uint> result;

[numthreads(1, 1, 1)]
void main() {
  Pair pair = { 6, 7 };
  Pair before = load<Pair>(same(vk::addrof(pair)));
  store(same(member(same(vk::addrof(pair)), 1)), 9);
  result[0] = before.first;
  result[1] = before.second;
  result[2] = pair.second;
}

// Pointers to locals are chosen in a loop, kept in an array, returned, and stored through two calls further down.
// hlslsmith: input picks = [1, 0, 2, 1]
// hlslsmith: expect result = [12, 25, 30, 43]
template <uint Class, typename T>
using Pointer = vk::SpirvOpaqueType</* OpTypePointer */ 32, vk::Literal<vk::integral_constant<uint, Class> >, T>;
typedef Pointer</* Function */ 7, uint> Local;
[[vk::ext_instruction(/* OpLoad */ 61)]] uint load(Local p);
[[vk::ext_instruction(/* OpStore */ 62)]] void store(Local p, uint v);
[[vk::binding(0)]] RWStructuredBuffer<uint> result;
[[vk::binding(1)]] StructuredBuffer<uint> picks;

void add(Local p, uint v) { store(p, load(p) + v); }
Local either(bool first, Local a, Local b) { return first ? a : b; }
void addToPick(Local choices[3], uint pick, uint v) { add(either(pick == 0, choices[0], choices[pick]), v); }

[numthreads(1, 1, 1)]
void main() {
  uint a = 10, b = 20;
  uint row[2] = { 30, 40 };
  Local choices[3] = { vk::addrof(a), vk::addrof(b), vk::addrof(row[picks[0]]) };
  for (uint i = 0; i < 4; i++) addToPick(choices, picks[i], i + 1);
  result[0] = a;
  result[1] = b;
  result[2] = row[0];
  result[3] = row[1];
}

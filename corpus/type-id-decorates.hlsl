// A type is an operand of OpDecorate and OpMemberDecorate. The decorations change no value.
// hlslsmith: input pairs = [3, 4]
// hlslsmith: expect pairs = [3, 4, 4, 7]
struct Pair { uint first; uint second; };
struct Unused { float4 colour; };
[[vk::ext_instruction(/* OpDecorate */ 71)]] void decorate(uint type, [[vk::ext_literal]] uint decoration);
[[vk::ext_instruction(/* OpMemberDecorate */ 72)]]
void decorateMember(uint type, [[vk::ext_literal]] uint member, [[vk::ext_literal]] uint decoration);
[[vk::binding(0)]] RWStructuredBuffer<Pair> pairs;

[numthreads(1, 1, 1)]
void main() {
  decorate(vk::type_id<Unused>(), /* Block */ 2);
  decorateMember(vk::type_id<Pair>(), 1, /* Restrict */ 19);
  Pair next = { pairs[0].second, pairs[0].first + pairs[0].second };
  pairs[1] = next;
}

// DXC 1.9.2607: invalid
// A bit-field with `vk::offset` in a local struct is indexed as a member of its own.
// Signature: access-chain: OpAccessChain: %number picks no part of %aggregate
// Priority: 2
// Confirmed: spirv-val
struct Flags { int low : 1; [[vk::offset(16)]] int high : 1; };
RWStructuredBuffer<int> result;
[numthreads(1, 1, 1)]
void main() {
  Flags flags;
  flags.high = 0;
  result[0] = flags.high;
}

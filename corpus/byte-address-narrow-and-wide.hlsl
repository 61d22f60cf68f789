// Two threads store the halves of one word without a race, and both add to a 64-bit total that carries.
// hlslsmith: flags -enable-16bit-types
// hlslsmith: input words = [0, 9, 4294967295, 0]
// hlslsmith: expect words = [393221, 9, 1, 1]
[[vk::binding(0)]] RWByteAddressBuffer words;

[numthreads(2, 1, 1)]
void main(uint lane : SV_GroupIndex) {
  words.Store<uint16_t>(2 * lane, (uint16_t)(5 + lane));
  uint64_t before;
  words.InterlockedAdd64(8, (uint64_t)1, before);
}

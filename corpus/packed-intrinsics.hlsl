// Intrinsics on bytes packed in a word, and on 64-bit numbers held in two.
// hlslsmith: input source = [4278321921, 33686018, 4294967295, 1]
// hlslsmith: expect result = [527, 15, 4294967295, 4278321921, 16711681, 0, 3]
[[vk::binding(0)]] RWStructuredBuffer<uint> result;
[[vk::binding(1)]] StructuredBuffer<uint> source;

[numthreads(1, 1, 1)]
void main() {
  result[0] = dot4add_u8packed(source[0], source[1], 5u);
  result[1] = dot4add_i8packed(source[0], source[1], 5);
  result[2] = unpack_s8s32(source[0]).w;
  result[3] = pack_u8(unpack_u8u32(source[0]));
  result[4] = pack_clamp_u8(int4(source[3], -4, 300, 0));
  uint2 sum = AddUint64(uint2(source[2], source[3]), uint2(source[3], source[3]));
  result[5] = sum.x;
  result[6] = sum.y;
}

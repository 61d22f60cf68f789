// In HLSL 2021 a literal without a suffix takes the type of the other operand, and literals fold at 64 bits.
// hlslsmith: input source = [-65536, 3]
// hlslsmith: expect result = [4294967295, 1, 4, 2147483648, 7]
[[vk::binding(0)]] RWStructuredBuffer<uint> result;
[[vk::binding(1)]] StructuredBuffer<int> source;

[numthreads(1, 1, 1)]
void main() {
  result[0] = (source[0] & 0xffff0000) >> 16;
  result[1] = source[0] < 1;
  result[2] = (1 << 34) >> 32;
  result[3] = 1 << (uint(source[1]) + 28u);
  result[4] = source[1] * 2.5;
}

// In HLSL 202x a hexadecimal literal that does not fit an int is a uint, which makes this shift a logical one.
// hlslsmith: flags -HV 202x
// hlslsmith: input source = [-65536]
// hlslsmith: expect result = [65535, 1]
[[vk::binding(0)]] RWStructuredBuffer<uint> result;
[[vk::binding(1)]] StructuredBuffer<int> source;

[numthreads(1, 1, 1)]
void main() {
  result[0] = (source[0] & 0xffff0000) >> 16;
  result[1] = source[0] < 1;
}

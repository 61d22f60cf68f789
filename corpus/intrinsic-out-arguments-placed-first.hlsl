// The place of an intrinsic's `out` argument is settled before an earlier one is written.
// hlslsmith: size source = [3]
// hlslsmith: expect result = [4, 3, 0, 0, 0, 0]
[[vk::binding(0)]] RWStructuredBuffer<uint> result;
[[vk::binding(1)]] StructuredBuffer<uint> source;

[numthreads(1, 1, 1)]
void main() {
  uint count = source[0];
  source.GetDimensions(count, result[count]);
  result[1] = count;
}

// The pointer in an intrinsic's `out` argument is read before an earlier argument is written.
// hlslsmith: size source = [1]
// hlslsmith: memory words : uint[2]
// hlslsmith: input pointers = [&words[0], &words[1]]
// hlslsmith: expect words = [4, 0]
[[vk::binding(0)]] StructuredBuffer<vk::BufferPointer<uint, 4> > pointers;
[[vk::binding(1)]] StructuredBuffer<uint> source;

[numthreads(1, 1, 1)]
void main() {
  uint count = source[0];
  source.GetDimensions(count, pointers[count].Get());
}

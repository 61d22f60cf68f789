// Reading an `out` argument's pointer early makes no second `restrict` pointer beside the source's own.
// hlslsmith: size source = [3]
// hlslsmith: memory words : uint[2]
// hlslsmith: input pointers = [&words[0], &words[1]]
// hlslsmith: expect words = [7, 3]
[[vk::binding(0)]] StructuredBuffer<vk::BufferPointer<uint, 4> > pointers;
[[vk::binding(1)]] StructuredBuffer<uint> source;

[numthreads(1, 1, 1)]
void main() {
  source.GetDimensions(pointers[0].Get(), pointers[1].Get());
  source.GetDimensions(pointers[1].Get(), pointers[0].Get());
  vk::BufferPointer<uint, 4> first = pointers[0];
  uint stride;
  source.GetDimensions(first.Get(), stride);
  first.Get() += stride;
}

// An array of column-major matrices in device memory is loaded and stored whole; its stride of 24 is no multiple of 16.
// hlslsmith: memory heap : Turns[2]
// hlslsmith: input heap = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]
// hlslsmith: input Where = [&heap[0], &heap[1]]
// hlslsmith: expect heap = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0]
struct Turns { float2x3 each[1]; };
[[vk::binding(0)]] cbuffer Where { vk::BufferPointer<Turns> from; vk::BufferPointer<Turns> to; };

[numthreads(1, 1, 1)]
void main() {
  to.Get().each = from.Get().each;
}

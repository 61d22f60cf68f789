// A member of a struct in device memory is copied whole, though on its own its vector would straddle 16 bytes.
// hlslsmith: memory heap : Outer[1]
// hlslsmith: input heap = [1, 2, 3, 4, 5, 6]
// hlslsmith: input Where = [&heap]
// hlslsmith: expect heap = [1, 2, 3, 4, 5, 8]
struct Step { int cost; int2 to; };
struct Middle { int count; Step step; };
struct Outer { int2 head; Middle middle; };
[[vk::binding(0)]] cbuffer Where { vk::BufferPointer<Outer> outer; };

[numthreads(1, 1, 1)]
void main() {
  Middle copy = outer.Get().middle;
  copy.step.to.y = copy.count + copy.step.to.x;
  outer.Get().middle = copy;
}

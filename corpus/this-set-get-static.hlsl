// `x.set(x.get())` on a class in a static: both calls reach the one object.
// hlslsmith: expect result = [12]
class Cell {
  uint value;
  uint get() { return value + 1; }
  void set(uint v) { value = v * 2; }
};
[[vk::binding(0)]] RWStructuredBuffer<uint> result;
static Cell x = { 5 };

[numthreads(1, 1, 1)]
void main() {
  x.set(x.get());
  result[0] = x.value;
}

// `x.set(x.get())` on a class in a local: both calls reach the one object.
// hlslsmith: input result = [4]
// hlslsmith: expect result = [10]
class Cell {
  uint value;
  uint get() { return value + 1; }
  void set(uint v) { value = v * 2; }
};
[[vk::binding(0)]] RWStructuredBuffer<uint> result;

[numthreads(1, 1, 1)]
void main() {
  Cell x;
  x.value = result[0];
  x.set(x.get());
  result[0] = x.value;
}

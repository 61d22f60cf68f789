// `x.set(x.get())` on a class in a writable buffer changes the element itself.
// hlslsmith: input x = [3, 6]
// hlslsmith: expect x = [3, 14]
// hlslsmith: expect result = [14]
class Cell {
  uint value;
  uint get() { return value + 1; }
  void set(uint v) { value = v * 2; }
};
[[vk::binding(0)]] RWStructuredBuffer<uint> result;
[[vk::binding(1)]] RWStructuredBuffer<Cell> x;

[numthreads(1, 1, 1)]
void main() {
  x[1].set(x[1].get());
  result[0] = x[1].value;
}

// Ill-formed: `x.set(x.get())` on a class in a cbuffer. `get` is fine there; `set` stores.
// hlslsmith: expect error at 6, 13
class Cell {
  uint value;
  uint get() { return value + 1; }
  void set(uint v) { value = v * 2; }
};
[[vk::binding(0)]] RWStructuredBuffer<uint> result;
[[vk::binding(1)]] cbuffer Settings { Cell x; };

[numthreads(1, 1, 1)]
void main() {
  x.set(x.get());
  result[0] = x.value;
}

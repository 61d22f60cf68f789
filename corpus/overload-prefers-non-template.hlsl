// Of two exact matches, the one that is no template wins. DXC 1.9.2607 calls this ambiguous.
// hlslsmith: expect result = [8, 7]
[[vk::binding(0)]] RWStructuredBuffer<uint> result;

template <typename T> uint generic(T v) { return 7; }
uint generic(uint v) { return 8; }

[numthreads(1, 1, 1)]
void main() {
  result[0] = generic(1u);
  result[1] = generic(uint2(1, 2));
}

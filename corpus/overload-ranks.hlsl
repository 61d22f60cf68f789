// An exact match beats a splat, a splat a change of sign, and a change of sign a change to float.
// hlslsmith: input source = [5]
// hlslsmith: expect result = [1, 3, 5]
[[vk::binding(0)]] RWStructuredBuffer<uint> result;
[[vk::binding(1)]] StructuredBuffer<uint> source;

uint exact(uint v) { return 1; }
uint exact(uint2 v) { return 2; }
uint splat(uint2 v) { return 3; }
uint splat(int v) { return 4; }
uint resign(int v) { return 5; }
uint resign(float v) { return 6; }

[numthreads(1, 1, 1)]
void main() {
  result[0] = exact(source[0]);
  result[1] = splat(source[0]);
  result[2] = resign(source[0]);
}

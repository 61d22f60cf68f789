// DXC 1.9.2607: invalid
// A comma expression that ends in a vector variable is truncated without being loaded.
// Signature: composite: OpCompositeExtract: %pointer has no part N
// Priority: 2
// Confirmed: spirv-val
RWStructuredBuffer<int> result;
[numthreads(1, 1, 1)]
void main() {
  int2 pair = 1;
  result[0] = (0, pair);
}

// DXC 1.9.2607: crash
// `modf` of a vector of integers has a scalar as its `out` argument.
// Signature: assertion `recordType->isStructureType()` in castToInt
// Priority: 3
// Confirmed: its assertion
[numthreads(1, 1, 1)]
void main() {
  int3 whole = 5;
  float part;
  modf(whole, part);
}

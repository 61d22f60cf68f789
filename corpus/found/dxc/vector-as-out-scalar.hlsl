// DXC 1.9.2607: crash
// A vector of another type is the argument for an `out` scalar.
// Signature: assertion `isVectorType(fromType, nullptr, &fromSize) == isVectorType(toType, nullptr, &toSize) && fromSize == toSize` in castToType
// Priority: 3
// Confirmed: its assertion
void fill(out uint value) { value = 1; }
[numthreads(1, 1, 1)]
void main() {
  min16int2 pair;
  fill(pair);
}

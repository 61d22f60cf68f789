// Slang 2026.14.1: invalid
// The status argument of an `RWTexture2D`'s `Load` is taken for an offset.
// Signature: Expected Image Operand ConstOffset to be a const object: OpImageRead
// Priority: 2
// Confirmed: spirv-val
RWTexture2D<int> b;
[numthreads(1, 1, 1)]
void main() {
  int v;
  b.Load(0, v);
}

// DXC 1.9.2607: crash
// `sign` of an `int1` in a function template.
// Signature: assertion `E->isRValue() && (E->getType()->isVectorType() || hlsl::IsHLSLVecType(E->getType())) &&"not a vector rvalue"` in EvaluateVector
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage pixel
template <typename U> void f(U p) {
  int1 q = 0;
  sign(int1(q));
}
void main() { f(0); }

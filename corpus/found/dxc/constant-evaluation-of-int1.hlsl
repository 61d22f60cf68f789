// DXC 1.9.2607: crash
// A quotient of an `int1` is converted to `float`, and is evaluated as a constant.
// Signature: assertion `E->isRValue() && E->getType()->isRealFloatingType()` in EvaluateFloat
// Priority: 3
// Confirmed: its assertion
[numthreads(1, 1, 1)]
void main() {
  int1 single = 4;
  float(single / 0);
}

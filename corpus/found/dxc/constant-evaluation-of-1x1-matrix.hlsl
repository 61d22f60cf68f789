// DXC 1.9.2607: crash
// A constructor has a 1x1 matrix as an operand, and is evaluated as a constant.
// Signature: assertion `E->isRValue() && E->getType()->isIntegralOrEnumerationType()` in EvaluateIntegerOrLValue
// Priority: 3
// Confirmed: its assertion
[numthreads(1, 1, 1)]
void main() { uint2(3, (uint1x1)4); }

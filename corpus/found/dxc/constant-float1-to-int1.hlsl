// DXC 1.9.2607: crash
// A constant `float1` is converted to `int1`.
// Signature: assertion `isInt() && "Invalid accessor"` in getInt, at clang::APValue::getInt < clang::spirv::ConstEvaluator::translateAPValue
// Priority: 3
// Confirmed: its assertion
[numthreads(1, 1, 1)]
void main() { int1(float1(0)); }

// DXC (DXIL) 1.9.2607: crash
// A struct is cast to a matrix of bools.
// Signature: assertion `getOperand(0)->getType() == cast<PointerType>(getOperand(1)->getType())->getElementType() && "Ptr must be a pointer to Val type!"` in AssertOK
// Priority: 3
// Confirmed: its assertion
struct S { int2 m; int n; int o; int k; int l; };
[numthreads(1, 1, 1)]
void main() { (bool2x3)(S)0; }

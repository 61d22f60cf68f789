// DXC (DXIL) 1.9.2607: crash
// A `static` struct of bit-fields has braces as its initialiser.
// Signature: assertion `(ST->isOpaque() || ST->getNumElements() == V.size()) && "Incorrect # elements specified to ConstantStruct::get"` in get
// Priority: 3
// Confirmed: its assertion
struct S { int m : 1; int n : 1; };
static S b = {0, 0};
[numthreads(1, 1, 1)]
void main() { b = (S)0; }

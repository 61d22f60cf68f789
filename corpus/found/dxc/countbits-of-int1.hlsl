// DXC 1.9.2607: crash
// `countbits` of an `int1`.
// Signature: assertion `retType == astContext.UnsignedIntTy` in processCountBitsIntrinsic
// Priority: 3
// Confirmed: its assertion
[numthreads(1, 1, 1)]
void main() { countbits((int1)0); }

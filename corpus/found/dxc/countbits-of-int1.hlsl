// DXC 1.9.2607: crash
// `countbits` of an `int1`.
// Signature: assertion `retType == astContext.UnsignedIntTy` in processCountBitsIntrinsic
[numthreads(1, 1, 1)]
void main() { countbits((int1)0); }

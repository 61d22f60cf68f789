// DXC (DXIL) 1.9.2607: crash
// An element of the result of `Load<T>` of an array of matrices.
// Signature: assertion `false && "Temporary function still used during pool destruction."` in clear
// Priority: 3
// Confirmed: its assertion
ByteAddressBuffer b;
[numthreads(1, 1, 1)]
void main() { b.Load<int2x4[1]>(0)[0]; }

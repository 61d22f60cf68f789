// DXC (DXIL) 1.9.2607: crash
// A bit-field is read from a `groupshared` array.
// Signature: assertion `CastInst::castIsValid(opc, C, Ty) && "Invalid constantexpr cast!"` in getCast
// Priority: 3
// Confirmed: its assertion
struct S { int m : 1; };
groupshared S b[1];
[numthreads(1, 1, 1)]
void main() {
  b = (S[1])0;
  b[0].m;
}

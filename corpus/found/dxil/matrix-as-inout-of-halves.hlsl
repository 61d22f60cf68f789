// DXC (DXIL) 1.9.2607: crash
// A matrix of floats is the argument for an `inout` matrix of `float16_t`.
// Signature: assertion `castIsValid(op, S, Ty) && "Invalid cast!"` in Create
// Priority: 3
// Confirmed: its assertion
// hlslsmith: flags -enable-16bit-types
void f(inout float16_t3x2 p) {}
[numthreads(1, 1, 1)]
void main() {
  float3x2 v = 0;
  f(v);
}

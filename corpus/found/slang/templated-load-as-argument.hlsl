// Slang 2026.14.1: crash
// `Load<T>` of a struct is the argument of a function that ignores it.
// Signature: SIGSEGV in Slang::ByteAddressBufferLegalizationContext::processInstRec < Slang::legalizeByteAddressBufferOps < Slang::linkAndOptimizeIR
// Priority: 2
// Confirmed: its crash
struct S { double2 m; int n[1]; };
struct R { int k; };
ByteAddressBuffer b;
R f(S p) { return (R)0; }
[numthreads(1, 1, 1)]
void main() {
  R v;
  v.k = 0;
  v = f(b.Load<S>(0));
}

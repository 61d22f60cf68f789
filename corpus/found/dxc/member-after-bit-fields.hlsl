// DXC 1.9.2607: crash
// A store to a member that follows bit-fields and an empty struct.
// Signature: assertion `indexValue < fields.size()` in isAccessingPrecise
// Priority: 3
// Confirmed: its assertion
struct S {};
struct R { int m : 1; int n : 1; S o; int3 k; };
[numthreads(1, 1, 1)]
void main() {
  R v;
  v.k.z = 0;
}

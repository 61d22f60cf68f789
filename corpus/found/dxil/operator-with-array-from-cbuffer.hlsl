// DXC (DXIL) 1.9.2607: crash
// An operator of a struct in a `cbuffer` takes an array from there.
// Signature: assertion `false && "unreachable"` in pushTrackerForType
// Priority: 3
// Confirmed: its assertion
struct S {
  void operator-(int p[1]) {}
};
cbuffer B { int b[1]; S c; };
[numthreads(1, 1, 1)]
void main() { c - b; }

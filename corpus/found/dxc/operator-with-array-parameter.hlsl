// DXC 1.9.2607: crash
// An overloaded operator with an array parameter.
// Signature: assertion `false && "unreachable"` in pushTrackerForType
// Priority: 3
// Confirmed: its assertion
struct S {
  void operator<(int p[1]) {}
};
[numthreads(1, 1, 1)]
void main() { (S)0 < (int[1])0; }

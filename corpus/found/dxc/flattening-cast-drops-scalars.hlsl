// DXC 1.9.2607: crash
// A flattening cast that leaves scalars over.
// Signature: assertion `initializers.empty()` in doProcess
// Priority: 3
// Confirmed: its assertion
[numthreads(1, 1, 1)]
void main() { (int)(int[4])0; }

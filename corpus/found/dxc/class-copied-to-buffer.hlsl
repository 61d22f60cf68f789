// DXC 1.9.2607: crash
// A `class` with a bool is stored to a buffer.
// Signature: assertion `recordType->isStructureType()` in reconstructValue
// Priority: 3
// Confirmed: its assertion
class S { bool m; };
RWStructuredBuffer<S> b;
[numthreads(1, 1, 1)]
void main() { b[0] = (S)0; }

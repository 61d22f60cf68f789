// DXC 1.9.2607: crash
// Two `static` members are defined outside their struct, in a shader with a loose uniform.
// Signature: assertion `indexValue < fields.size()` in isAccessingPrecise
// Priority: 3
// Confirmed: its assertion
struct Counts { static uint low; static uint high; };
uint Counts::low;
uint Counts::high;
uint scale;
[numthreads(1, 1, 1)]
void main() {}

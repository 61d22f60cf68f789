// DXC 1.9.2607: crash
// A struct template with an enum argument is laid out.
// Signature: assertion `pow2 != 0` in roundToPow2
// Cause: an enum behind an alias or a template parameter
// Priority: 3
// Confirmed: its assertion
enum S {};
template <typename T> struct R { T m; };
cbuffer A { R<S> b; };
[numthreads(1, 1, 1)]
void main() {}

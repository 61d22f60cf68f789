// Slang 2026.14.1: crash
// An inherited member of a struct in a buffer.
// Signature: unexpected: unexpected member flavor
// Priority: 2
// Confirmed: its crash
struct R { int m; };
struct Q : R {};
RWStructuredBuffer<Q> c;
void f(int p) {}
[numthreads(1, 1, 1)]
void main() { f(c[0].m); }

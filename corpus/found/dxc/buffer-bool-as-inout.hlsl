// DXC 1.9.2607: invalid
// A bool in a buffer, passed as `inout`, is used as a bool though it is a word.
RWStructuredBuffer<int> b;
RWStructuredBuffer<bool> c;
void f(inout bool p) { p = b[p]; }
[numthreads(1, 1, 1)]
void main() { f(c[0]); }

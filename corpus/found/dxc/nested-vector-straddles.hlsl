// DXC 1.9.2607: invalid
// A vector in a nested struct straddles 16 bytes in the default layout.
struct S { int m; int2 n; };
struct R { int o; S k; };
RWStructuredBuffer<R> b;
[numthreads(1, 1, 1)]
void main() {}

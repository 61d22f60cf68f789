// Slang 2026.14.1: invalid
// An array of `ConstantBuffer`s whose struct is also in a `cbuffer` is no `Block`.
// Signature: block: OpVariable: %_ is not decorated Block
// Priority: 2
// Confirmed: spirv-val
struct S { int n; };
struct R { int o; S k; };
ConstantBuffer<R> c;
ConstantBuffer<S> d[1];
RWStructuredBuffer<int> e;
void f(out int p, int q) { p = 0; }
[numthreads(1, 1, 1)]
void main() {
  if (c.o) f(e[0], d[0].n);
}

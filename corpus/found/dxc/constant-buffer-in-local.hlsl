// DXC 1.9.2607: invalid
// A local `ConstantBuffer` keeps its layout in the Function class.
struct S { int m; };
ConstantBuffer<S> b;
RWStructuredBuffer<int> c;
[numthreads(1, 1, 1)]
void main() {
  ConstantBuffer<S> v = b;
  c[0] = v.m;
}

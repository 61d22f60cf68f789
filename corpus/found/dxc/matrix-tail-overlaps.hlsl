// DXC 1.9.2607: invalid
// Under `-fvk-use-dx-layout` a member overlaps the last row of a matrix.
// hlslsmith: flags -fvk-use-dx-layout -Zpr
struct S { float2x3 m; int n; };
ConstantBuffer<S> b;
[numthreads(1, 1, 1)]
void main() {}

// DXC 1.9.2607: invalid
// A copy of a struct with a `float1x2` under `-fvk-use-dx-layout` extracts with the wrong type.
// Signature: composite: OpCompositeExtract: the operands do not fit the result type
// Priority: 2
// Confirmed: spirv-val
// Like: https://github.com/microsoft/DirectXShaderCompiler/pull/3672
// hlslsmith: flags -fvk-use-dx-layout
struct S { float1x2 m; };
ConstantBuffer<S> b;
[numthreads(1, 1, 1)]
void main() {
  S v = b;
}

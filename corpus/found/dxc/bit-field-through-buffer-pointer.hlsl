// DXC 1.9.2607: crash
// A store to a bit-field through `vk::BufferPointer`.
// Signature: assertion `!isNull() && "Cannot retrieve a NULL type pointer"` in getCommonPtr, at clang::QualType::getCommonPtr < clang::QualType::getTypePtr
// Priority: 3
// Confirmed: its assertion
// Upstream: https://github.com/microsoft/DirectXShaderCompiler/issues/8402
// hlslsmith: memory heap2 : S[16]
// hlslsmith: input b = [&heap2[5]]
struct S { int m : 1; };
StructuredBuffer<vk::BufferPointer<S, 4> > b;
[numthreads(1, 1, 1)]
void main() { b[0].Get().m = 0; }

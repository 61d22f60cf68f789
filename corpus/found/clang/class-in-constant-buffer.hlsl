// Clang 23.1.3: crash
// `ConstantBuffer` of a `class`.
// Signature: crash in clang::CodeGen::CodeGenTypes::ConvertTypeForMem < CGRecordLowering::lower < clang::CodeGen::CodeGenTypes::ComputeRecordLayout
// Priority: 2
// Confirmed: its crash
class S {};
ConstantBuffer<S> b;
[numthreads(1, 1, 1)]
void main() {}

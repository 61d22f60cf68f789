// Clang 23.1.3: crash
// A scalar that is cast to a struct is then cast to `void`.
// Signature: crash in llvm::Type::isScalableTy < llvm::TargetFolder::FoldGEP < llvm::IRBuilderBase::CreateGEP
// Cause: a cast of a cast to a struct
// Priority: 2
// Confirmed: its crash
struct S { int m; };
[numthreads(1, 1, 1)]
void main() { (void)(S)0; }

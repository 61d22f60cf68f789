// DXC 1.9.2607: crash
// A row of a matrix is cast to a struct before its vector type is complete.
// Signature: assertion `DD && "queried property of class with no definition"` in data, at clang::CXXRecordDecl::data < clang::CXXRecordDecl::bases_begin
// Priority: 3
// Confirmed: its assertion
struct Nothing {};
[numthreads(1, 1, 1)]
void main() { (Nothing)((uint3x3)0)[1]; }

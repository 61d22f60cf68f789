// DXC (DXIL) 1.9.2607: crash
// An operator is defined outside its struct.
// Signature: assertion `Name.isIdentifier() && "Name is not a simple identifier"` in getName, at clang::NamedDecl::getName < clang::ASTContext::DeclMustBeEmitted
// Priority: 3
// Confirmed: its assertion
struct S { void operator*(); };
void S::operator*() {}
[numthreads(1, 1, 1)]
void main() {}

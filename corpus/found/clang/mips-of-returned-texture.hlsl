// Clang 23.1.3: crash
// `mips` of a texture that a function returns.
// Signature: crash in clang::SemaHLSL::ActOnResourceMemberAccessExpr < clang::Sema::ActOnMemberAccessExpr < clang::Parser::ParsePostfixExpressionSuffix
// Priority: 2
// Confirmed: its crash
Texture1D<int> f(Texture1D<int> p) { return p; }
Texture1D<int> b;
[numthreads(1, 1, 1)]
void main() { f(b).mips[0][0]; }

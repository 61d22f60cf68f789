// DXC (DXIL) 1.9.2607: crash
// A `static` vector is initialised with a conversion of a constructor of vectors.
// Signature: SIGSEGV in VectorExprEvaluator::VisitCastExpr < clang::StmtVisitorBase::Visit < EvaluateVector
// Priority: 2
// Confirmed: its crash
static double4 b = int4((int2)0, (int2)0);
[numthreads(1, 1, 1)]
void main() { b; }

// Clang 23.1.3: crash
// A scalar is cast to an instance of a struct template that nothing has completed.
// Signature: crash in BuildFlattenedTypeList < clang::SemaHLSL::CanPerformAggregateSplatCast < CastOperation::CheckCXXCStyleCast
// Priority: 2
// Confirmed: its crash
template <typename T> struct S { T m; };
[numthreads(1, 1, 1)]
void main() { (S<int>)0; }

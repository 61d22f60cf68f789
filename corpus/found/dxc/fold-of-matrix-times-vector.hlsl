// DXC 1.9.2607: crash
// SPIRV-Tools folds a null matrix that is not square times a null vector.
// Signature: assertion `c1->type()->AsVector() == vector_type` in const_folding_rules.cpp
// Priority: 3
// Confirmed: its assertion
RWStructuredBuffer<int4> b;
[numthreads(1, 1, 1)]
void main() { b[0] = int4(mul((float2x4)0, (int4)0), 0, 0); }

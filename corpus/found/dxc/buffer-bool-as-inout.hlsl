// DXC 1.9.2607: invalid
// A bool in a buffer, passed as `inout`, is used as a bool though it is a word.
// Signature: operand-type: OpSelect: the condition must be a bool with N components
// Priority: 2
// Confirmed: spirv-val
// Like: https://github.com/microsoft/DirectXShaderCompiler/issues/3645
RWStructuredBuffer<int> b;
RWStructuredBuffer<bool> c;
void f(inout bool p) { p = b[p]; }
[numthreads(1, 1, 1)]
void main() { f(c[0]); }

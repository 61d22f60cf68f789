// DXC 1.9.2607: crash
// A member whose type is an alias of an enum cannot be converted, and the null result is used.
// Signature: assertion `texelToWrite` in SpirvImageOp
// Cause: an enum behind an alias or a template parameter
// Priority: 3
// Confirmed: its assertion
// Like: https://github.com/microsoft/DirectXShaderCompiler/issues/7945
enum S {};
typedef S R;
struct Q { R m; };
RWTexture3D<int> b;
[numthreads(1, 1, 1)]
void main() { b[(int3)0] = ((Q)0).m; }

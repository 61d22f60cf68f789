// Clang 23.1.3: invalid
// A texture in a global struct becomes a member of a SPIR-V struct.
// Signature: type-declaration: OpTypeStruct: member N holds an image or a sampler
// Priority: 2
// Confirmed: spirv-val
struct S { Texture2DArray m; };
S b;
[numthreads(1, 1, 1)]
void main() {}

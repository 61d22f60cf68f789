// DXC 1.9.2607: invalid
// A local struct that holds a `SubpassInput` is not legalised.
// Signature: type-declaration: OpTypeStruct: member N holds an image or a sampler
// Priority: 2
// Confirmed: spirv-val
struct Pass { SubpassInput colours[2]; };
[numthreads(1, 1, 1)]
void main() { Pass pass; }

// DXC 1.9.2607: invalid
// A loose uniform of a derived struct with no members of its own is taken for a resource.
// Signature: variable: OpVariable: it must be an image or a sampler, or one array of them
// Priority: 2
// Confirmed: spirv-val
struct Base { uint scale; };
struct Derived : Base {};
Derived settings;
RWStructuredBuffer<uint> result;
[numthreads(1, 1, 1)]
void main() { result[0] = settings.scale; }

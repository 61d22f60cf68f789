// DXC 1.9.2607: crash
// Debug information for a struct that holds a `vk::BufferPointer` to itself.
// Signature: assertion `Val && "isa<> used on a null pointer"` in doit, at clang::spirv::EmitVisitor::getOrAssignResultId < clang::spirv::EmitVisitor::visit
// Priority: 3
// Confirmed: its assertion
// hlslsmith: flags -fspv-debug=vulkan-with-source
struct S { vk::BufferPointer<S> m; };
cbuffer A { vk::BufferPointer<S> b; };
[numthreads(1, 1, 1)]
void main() {}

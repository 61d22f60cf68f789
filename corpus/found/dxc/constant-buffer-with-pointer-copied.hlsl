// DXC 1.9.2607: crash
// A `ConstantBuffer` that holds a `vk::BufferPointer` and a struct is copied.
// Signature: unreachable `Trying to generate a type that we cannot generate` in SpirvEmitter.cpp
// Priority: 3
// Confirmed: its assertion
struct Range { uint first; uint count; };
struct Draw { vk::BufferPointer<uint> indices; Range range; };
ConstantBuffer<Draw> draw;
[numthreads(1, 1, 1)]
void main() { Draw copy = draw; }

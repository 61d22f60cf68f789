// DXC 1.9.2607: crash
// The result of `pack_clamp_u8` is stored through a `vk::BufferPointer`.
// Signature: assertion `alignment != 0` in setAlignment
// Priority: 3
// Confirmed: its assertion
StructuredBuffer<vk::BufferPointer<uint, 4> > targets;
[numthreads(1, 1, 1)]
void main() { targets[0].Get() = pack_clamp_u8(int4(1, 2, 3, 4)); }

// DXC 1.9.2607: crash
// SPIRV-Tools reads a 16-bit constant index as 32 bits.
// Signature: assertion `type()->AsInteger()->width() == 32` in GetU32
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage pixel
// hlslsmith: flags -enable-16bit-types
cbuffer A { int b[1]; };
[[vk::ext_builtin_output(20)]] static int c[1];
void f(int p[1]) { c[0] = p[uint16_t(0)] + p[(uint16_t)0 & 0]; }
void main() { f(b); }

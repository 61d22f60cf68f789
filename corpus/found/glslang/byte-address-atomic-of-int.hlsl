// glslang 16.6.0: invalid
// An atomic on a byte-address buffer takes an `int` unconverted.
// Signature: atomic: OpAtomicIAdd: %number must be a %number, as is pointed to
// Priority: 2
// Confirmed: spirv-val
// Upstream: https://github.com/KhronosGroup/glslang/issues/2066
RWByteAddressBuffer b;
[numthreads(1, 1, 1)]
void main() { b.InterlockedAdd(0, 0); }

// glslang 16.6.0: invalid
// An atomic on a byte-address buffer takes an `int` unconverted.
RWByteAddressBuffer b;
[numthreads(1, 1, 1)]
void main() { b.InterlockedAdd(0, 0); }

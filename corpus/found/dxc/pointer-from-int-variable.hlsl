// DXC 1.9.2607: crash
// A `vk::BufferPointer` is constructed from an `int` variable.
// Signature: unreachable `can't implicitly cast lvalue to rvalue with this cast kind` in Sema.cpp
// Priority: 3
// Confirmed: its assertion
[numthreads(1, 1, 1)]
void main() {
  int address = 64;
  vk::BufferPointer<uint, 16> pointer = vk::BufferPointer<uint, 16>(address);
}

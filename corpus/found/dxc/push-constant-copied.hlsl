// DXC 1.9.2607: invalid
// A whole push constant that is copied to a local is loaded with another type.
// Signature: load-store: OpLoad: the pointer is to %aggregate, but the value is a %aggregate
// Priority: 2
// Confirmed: spirv-val
struct S { int m; };
[[vk::push_constant]] S b;
[numthreads(1, 1, 1)]
void main() {
  S v = b;
}

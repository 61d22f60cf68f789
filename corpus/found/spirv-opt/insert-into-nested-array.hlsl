// spirv-opt 2026.4: wrong-code
// `simplify-instructions` loses an element of a member array that was stored whole.
// Signature: values differ after simplify-instructions with aggregate-copy, splat-cast, reference
// Priority: 3
// Confirmed: lavapipe
[[vk::ext_instruction(62)]]
void f([[vk::ext_reference]] int p, int q);
struct S { int m; int n[2]; };
RWStructuredBuffer<int> b;
[numthreads(1, 1, 1)]
void main() {
  S v;
  f(v.n[0], 0);
  v.n = (int[2])1;
  v.n[1] = 0;
  b[0] = v.n[0];
}

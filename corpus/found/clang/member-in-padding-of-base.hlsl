// Clang 23.1.3: wrong-layout
// In a push constant, a member lies in the padding at the end of its base.
// Signature: layout differs with int64, inheritance, push-constant
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input b = [0, 0, 58]
struct S { uint64_t m; int n; };
struct R : S { int o; };
[[vk::push_constant]] R b;
RWStructuredBuffer<int> c;
[numthreads(1, 1, 1)]
void main() { c[0] = b.o; }

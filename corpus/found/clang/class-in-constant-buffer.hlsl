// Clang 23.1.3: crash
// `ConstantBuffer` of a `class`.
class S {};
ConstantBuffer<S> b;
[numthreads(1, 1, 1)]
void main() {}

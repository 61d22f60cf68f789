// Clang 23.1.3: wrong-code
// A member of a derived struct in a constant buffer is read from the wrong index.
// Signature: values differ with inheritance, constant-buffer
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input b = [0, 0, 3]
struct S { int m; int n; };
struct R : S { int o; };
ConstantBuffer<R> b;
RWStructuredBuffer<int> c;
[numthreads(1, 1, 1)]
void main() {
  if (b.o) c[0] = 1;
}

// DXC 1.9.2607: wrong-code
// A method of a `ConstantBuffer` with bit-fields reads the wrong member.
// Signature: values differ with bit-field, read-only-method, whole-constant-buffer
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: input b = [0, 14]
struct S {
  int m : 1;
  int n : 1;
  int o;
  int f() { return o; }
};
ConstantBuffer<S> b;
RWStructuredBuffer<int> c;
[numthreads(1, 1, 1)]
void main() { c[0] = b.f(); }

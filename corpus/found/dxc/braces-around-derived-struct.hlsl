// DXC 1.9.2607: wrong-code
// Braces around a derived struct with no members of its own initialise nothing.
// Signature: values differ with inheritance, aggregate-copy, empty-struct
// Priority: 1
// Confirmed: lavapipe
struct Base { uint count; };
struct Derived : Base {};
RWStructuredBuffer<uint> result;
[numthreads(1, 1, 1)]
void main() {
  Derived first;
  first.count = 7;
  Derived copies[1] = {first};
  result[0] = copies[0].count;
}

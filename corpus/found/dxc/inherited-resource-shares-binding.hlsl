// DXC 1.9.2607: wrong-code
// A resource that a global struct inherits gets the binding of the resource before it.
// Signature: values differ with inheritance, texture, resource-member, empty-struct
// Priority: 1
// Confirmed: lavapipe
struct Base { RWTexture1D<int> image; };
struct Derived : Base {};
RWTexture1D<int> first;
Derived second;
[numthreads(1, 1, 1)]
void main() {
  first[0] = 1;
  second.image[0] = 2;
}

// DXC 1.9.2607: invalid
// An input of `GetAttributeAtVertex` is passed to a function, and loaded before its definition.
// Signature: id-definition: OpLoad: %_ is not defined before this use
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage pixel
struct Corner { nointerpolation uint tag : TAG; };
void use(uint tag) {}
void main(Corner corner) {
  GetAttributeAtVertex(corner.tag, 1);
  use(corner.tag);
}

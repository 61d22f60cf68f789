// DXC 1.9.2607: invalid
// After `GetAttributeAtVertex`, a member of a nested input struct is an array in every use of that struct.
// Signature: access-chain: OpAccessChain: the indices lead to %number, but the result points to %number
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage pixel
struct Inner { int3 cell : CELL; };
struct Input { nointerpolation int tag : TAG; nointerpolation Inner inner; };
void main(Input input) {
  ((Inner)0).cell[1];
  GetAttributeAtVertex(input.tag, 2);
}

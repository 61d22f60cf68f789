// DXC 1.9.2607: invalid
// `SV_IsFrontFace` as a `uint` stays an integer, where Vulkan asks for a bool.
// Signature: builtin: OpVariable: FrontFacing cannot have the type %_
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage pixel
void main(uint p : SV_IsFrontFace) {}

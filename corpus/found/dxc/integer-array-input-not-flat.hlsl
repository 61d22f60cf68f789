// DXC 1.9.2607: wrong-interface
// An input of a pixel shader that is an array of integers is not `Flat`.
// Signature: Flat is missing with pixel, wide-stage-data
// Priority: 2
// Confirmed: Vulkan's rule on `Flat`
// hlslsmith: stage pixel
void main(int p[1] : A) {}

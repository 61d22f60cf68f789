// DXC 1.9.2607: invalid
// Flattening an array of samplers with a computed index copies a variable into a later block.
// Signature: section-order: OpVariable: variables must open the first block
// Priority: 3
// Confirmed: spirv-val
// hlslsmith: stage pixel
// hlslsmith: flags -fspv-flatten-resource-arrays
SamplerState samplers[2];
float4 main(uint which : WHICH) : SV_Target {
  Texture2D images[1];
  return images[which].Sample(samplers[which], 0.5);
}

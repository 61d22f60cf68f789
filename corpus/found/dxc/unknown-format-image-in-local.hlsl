// DXC 1.9.2607: crash
// An image of the format `unknown` is copied to a local, and SPIRV-Tools cannot rewrite its uses.
// Signature: assertion `false && "Don't know how to rewrite instruction"` in UpdateUses
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage pixel
[[vk::image_format("unknown")]] RWTexture2D<int> image;
[[vk::early_and_late_tests]] void main() {
  RWTexture2D<int> copy = image;
  copy.Load(int2(1, 1));
}

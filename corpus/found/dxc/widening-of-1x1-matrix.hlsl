// DXC 1.9.2607: crash
// A `float16_t1x1` is converted to `float1x1`.
// Signature: assertion `type->isIntegerType() || type->isFloatingType()` in getTypeWithCustomBitwidth
// Priority: 3
// Confirmed: its assertion
// Like: https://github.com/microsoft/DirectXShaderCompiler/issues/5130
// hlslsmith: flags -enable-16bit-types
[numthreads(1, 1, 1)]
void main() {
  float1x1 v = (float16_t1x1)0;
}

// Slang 2026.14.1: crash
// A texel of an `snorm` texture is a condition.
// Signature: SIGSEGV in Slang::SPIRVEmitContext::emitFloatToIntCast < Slang::SPIRVEmitContext::emitLocalInst < Slang::SPIRVEmitContext::emitFuncDefinition
// Priority: 2
// Confirmed: its crash
// hlslsmith: stage mesh
RWTexture2DArray<snorm float> b;
struct S { float4 m : SV_Position; };
[outputtopology("triangle")] [numthreads(1, 1, 1)]
void main(out vertices S p[1], out indices uint3 q[1]) {
  SetMeshOutputCounts(0, 0);
  if (b.Load(0)) return;
}

// DXC 1.9.2607: crash
// A patch constant function takes an `OutputPatch` whose struct has a clip distance.
// Signature: SIGSEGV in clang::spirv::SpirvInstruction::isNoninterpolated < clang::spirv::SpirvAccessChain::SpirvAccessChain < clang::spirv::SpirvBuilder::createAccessChain
// Priority: 2
// Confirmed: its crash
// hlslsmith: stage hull
struct S { float m : SV_ClipDistance0; };
struct R { float n[3] : SV_TessFactor; float o : SV_InsideTessFactor; };
R f(OutputPatch<S, 3> p) { return (R)0; }
[domain("tri")] [partitioning("fractional_odd")] [outputtopology("triangle_ccw")] [outputcontrolpoints(3)] [patchconstantfunc("f")]
S main(int q : SV_OutputControlPointID) { return (S)0; }
